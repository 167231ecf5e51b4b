package io.pgas.aeron.internal;

import io.pgas.PgasException;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Starts a transport in a JVM of its own, connects it to itself, and prints how that went. */
final class StartupProgram {
    private StartupProgram() {}

    /** Takes a directory, a host, and optionally how many bytes to fill the directory with once the transport is up. */
    public static void main(String[] arguments) throws IOException {
        Path parent = Path.of(arguments[0]);
        TransportProvider provider =
                ServiceLoader.load(TransportProvider.class).findFirst().orElseThrow();
        try (Transport transport =
                provider.start(new TransportProvider.Settings(arguments[1], 0, parent.resolve("aeron"), 0, 2))) {
            Path filler = Files.write(
                    parent.resolve("filler"), new byte[arguments.length > 2 ? Integer.parseInt(arguments[2]) : 0]);
            Transport.Link link = transport.open(arguments[1] + ":" + transport.port());
            while (!link.trouble().isEmpty()) {
                transport.receive((_, _, _) -> {});
                transport.maintain();
                if (link.trouble().contains("cannot open") && Files.deleteIfExists(filler)) {
                    System.out.println("trouble: " + link.trouble());
                }
                transport.sleep(Long.MAX_VALUE);
            }
            System.out.println("connected");
        } catch (PgasException refusal) {
            System.out.println("refused: " + refusal.getMessage());
        }
    }
}
