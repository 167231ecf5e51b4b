package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RankUnavailableException;
import io.pgas.collections.GlobalCounter;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.Ports;
import io.pgas.testing.Scratch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Services that are told nothing of copies, and must keep one. */
class OneCopyTest {
    private final Scratch scratch = Scratch.inSharedMemory();
    private final String seed = "127.0.0.1:" + Ports.free();
    private final List<RunningRank> ranks = new ArrayList<>();

    @AfterEach
    void close() {
        ranks.forEach(RunningRank::halt);
        scratch.close();
    }

    @Test
    void threeRanksOnTwoHostsKeepOneCopyEvenWhenOneComesBackOnAThird() {
        start(0, "a", Await.PATIENCE);
        start(1, "b", Await.PATIENCE);
        start(2, "b", Await.PATIENCE);
        ranks.forEach(rank -> GlobalCounter.open(rank, "hits").incrementAndGet());
        assertEquals(3, GlobalCounter.open(ranks.getFirst(), "hits").get());
        ranks.forEach(rank -> assertFalse(rank.keepsCopies()));
        ranks.getFirst().route(2);

        ranks.getLast().halt();
        RunningRank empty = start(2, "c", Await.PATIENCE);
        String refusal = assertThrows(RankUnavailableException.class, () -> empty.route(2))
                .getMessage();
        assertTrue(refusal.contains("has come back without its heap"), refusal);
        assertFalse(empty.keepsCopies());
    }

    @Test
    void aFirstRankSaysWhomItWaitsFor() {
        Pgas alone = start(0, "a", Duration.ofMillis(200));
        String cause = assertThrows(RankUnavailableException.class, () -> GlobalCounter.open(alone, "hits"))
                .getMessage();
        assertTrue(cause.contains("rank 1 ") && cause.contains("needs all its ranks at its first start"), cause);
    }

    private RunningRank start(int rank, String host, Duration timeout) {
        ranks.add((RunningRank) Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .rank(rank)
                .size(3)
                .seeds(List.of(seed))
                .directory(scratch.path().resolve(host))
                .timeout(timeout)
                .build()));
        return ranks.getLast();
    }
}
