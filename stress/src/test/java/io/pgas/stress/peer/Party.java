package io.pgas.stress.peer;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.function.Consumer;

/** A job of two in which the test itself is rank 0, and rank 1 is a {@link Peer}. */
public final class Party implements AutoCloseable {
    private final Ranks ranks;
    private final Pgas pgas;

    private Party(RouteKind route, Consumer<PgasConfig.Builder> own) {
        boolean aeron = route == RouteKind.AERON;
        ranks = new Ranks(2, aeron ? Layout.AERON : Layout.SHM);
        ranks.program(PeerProgram.class).start(1);
        PgasConfig.Builder config = PgasConfig.builder()
                .cluster(ranks.cluster())
                .directory(ranks.heaps().path())
                .size(2)
                .rank(0)
                .transport(aeron ? PgasConfig.Transport.AERON : PgasConfig.Transport.SHM);
        own.accept(config);
        pgas = Pgas.join(config.build());
        peer().ask("rank");
    }

    /** Returns once both ranks have joined. They have had no contact yet. */
    public static Party over(RouteKind route) {
        return new Party(route, _ -> {});
    }

    /** Starts a party in which the test's own rank has a heap of at most {@code bytes}. */
    public static Party withHeapLimit(RouteKind route, long bytes) {
        return new Party(route, config -> config.heapLimit(bytes));
    }

    /** Starts a party in which the test's own rank gives up on silence after {@code timeout}. */
    public static Party withTimeout(RouteKind route, Duration timeout) {
        return new Party(route, config -> config.timeout(timeout));
    }

    public Pgas pgas() {
        return pgas;
    }

    public Peer peer() {
        return new Peer(ranks.rank(1));
    }

    @Override
    public void close() {
        ranks.rank(1).close();
        ((RunningRank) pgas).halt();
        ranks.close();
    }
}
