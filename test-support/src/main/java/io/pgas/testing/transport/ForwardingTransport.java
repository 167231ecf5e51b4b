package io.pgas.testing.transport;

import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** The real transport, for a test's own provider to override parts of. */
public abstract class ForwardingTransport implements Transport {
    private final Transport real;

    protected ForwardingTransport(TransportProvider standIn, TransportProvider.Settings settings) {
        real = ServiceLoader.load(TransportProvider.class).stream()
                .filter(provider -> provider.type() != standIn.getClass())
                .findFirst()
                .orElseThrow()
                .get()
                .start(settings);
    }

    /** Returns this JVM's class path with {@code provider} ahead of the real one, using an empty directory to list it. */
    public static String classPathWith(Class<? extends TransportProvider> provider, Path directory) throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(services.resolve(TransportProvider.class.getName()), provider.getName());
        return directory + ":" + System.getProperty("java.class.path");
    }

    @Override
    public int port() {
        return real.port();
    }

    @Override
    public Link open(String address) {
        return real.open(address);
    }

    @Override
    public int receive(Receiver receiver) {
        return real.receive(receiver);
    }

    @Override
    public int transmit() {
        return real.transmit();
    }

    @Override
    public int maintain() {
        return real.maintain();
    }

    @Override
    public void sleep(long nanos) {
        real.sleep(nanos);
    }

    @Override
    public void wake() {
        real.wake();
    }

    @Override
    public long stampOfFrame() {
        return real.stampOfFrame();
    }

    @Override
    public void rejectFrame(Rejection reason) {
        real.rejectFrame(reason);
    }

    @Override
    public void close() {
        real.close();
    }
}
