package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** An operation that finds no room for its long result is served again later, so it must leave no trace. */
class ReplyLimitTest {
    private static final byte[] LONG = new byte[1 << 20];
    private static final byte[] SHORT = {1};
    private static final Duration LEASE = Duration.ofHours(1);

    @AutoClose
    private final Pgas pgas = Pgas.join(PgasConfig.builder().build());

    @Test
    void aMapKeepsItsValueAndNoNodeIsLeaked() {
        GlobalMap<Integer, byte[]> map = GlobalMap.open(pgas, "map", Codec.INTEGER, Codec.BYTES);
        map.set(1, LONG);
        long reserved = pgas.metrics().getHeapReservedBytes();
        byte[] other = new byte[LONG.length + 1];
        for (int attempt = 0; attempt < 100; attempt++) {
            assertPostponed(() -> map.put(1, other));
        }
        assertPostponed(() -> map.remove(1));
        assertPostponed(() -> map.forEach((_, _) -> {}));
        assertArrayEquals(LONG, map.get(1));
        assertTrue(pgas.metrics().getHeapReservedBytes() - reserved < 20L * LONG.length);
    }

    @Test
    void aDrainRemovesNothingEvenIfItsFirstElementsAreShort() {
        GlobalQueue<byte[]> queue = GlobalQueue.open(pgas, "queue", Codec.BYTES);
        queue.addAll(List.of(SHORT, LONG));
        assertPostponed(() -> queue.drainTo(new ArrayList<>()));
        assertArrayEquals(SHORT, queue.poll());
        assertPostponed(queue::poll);
        assertArrayEquals(LONG, queue.poll());
    }

    @Test
    void aClaimUsesUpNoAttempt() {
        WorkQueue<byte[]> jobs = WorkQueue.open(pgas, "jobs", Codec.BYTES);
        jobs.submit(LONG);
        for (int attempt = 1; attempt <= 2; attempt++) {
            assertPostponed(() -> jobs.poll(LEASE));
            WorkQueue.Claim<byte[]> claim = jobs.poll(LEASE);
            assertEquals(attempt, claim.attempt());
            claim.release();
        }
    }

    private static void assertPostponed(Runnable operation) {
        assertThrows(
                ReplyLimit.Exceeded.class,
                () -> ReplyLimit.within(_ -> false, () -> {
                    operation.run();
                    return Wire.allocate(0);
                }));
    }
}
