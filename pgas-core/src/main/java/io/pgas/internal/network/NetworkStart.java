package io.pgas.internal.network;

import io.pgas.PgasException;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.transport.Transport;
import io.pgas.internal.transport.TransportProvider;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Starts the transport on the progress thread, where no interrupt of the joining thread can reach it. */
public final class NetworkStart {
    private NetworkStart() {}

    /**
     * Returns once the transport listens.
     *
     * @param protect wraps the transport in whatever the settings ask for
     * @param endpointFor makes the endpoint, when the transport knows its port
     * @param dedicated whether the progress thread spins, and does all the work
     * @param go completes when the endpoint's host is ready to be called
     */
    public static Progress start(
            String threadName,
            TransportProvider.Settings settings,
            UnaryOperator<Transport> protect,
            Function<Transport, Endpoint> endpointFor,
            boolean dedicated,
            CompletableFuture<?> go) {
        TransportProvider provider = ServiceLoader.load(TransportProvider.class, NetworkStart.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new PgasException("these settings need Aeron, but its transport is missing; add"
                        + " io.pgas:aeron-transport to the class path, or set PGAS_TRANSPORT=shm for one host"));
        CompletableFuture<Progress> started = new CompletableFuture<>();
        Thread.ofPlatform().name(threadName).daemon().start(() -> {
            Progress progress;
            Transport transport = null;
            try {
                transport = provider.start(settings);
                transport = protect.apply(transport);
                progress = new Progress(transport, endpointFor.apply(transport), dedicated);
            } catch (RuntimeException | Error failure) {
                if (transport != null) {
                    transport.close();
                }
                started.completeExceptionally(failure);
                return;
            }
            started.complete(progress);
            go.join();
            progress.run();
        });
        try {
            return started.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof PgasException explained
                    ? new PgasException(String.valueOf(explained.getMessage()), explained.getCause())
                    : new PgasException("cannot start Aeron: " + failure.getCause(), failure.getCause());
        }
    }
}
