package io.pgas.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("processes")
class StackTest {
    @ParameterizedTest
    @CsvSource({"MAPPED, 20000", "AERON, 200"})
    void everyValueIsPoppedOnceAndMemoryStaysLevel(RouteKind route, int rounds) {
        Set<Long> popped = ConcurrentHashMap.newKeySet();
        try (LocalCluster cluster = LocalCluster.start(3, route)) {
            GlobalPtr top = cluster.rank(0).attach(Long.BYTES).pointer();
            cluster.run(pgas -> {
                LockFreeStack stack = new LockFreeStack(pgas, top);
                long before = pgas.metrics().getHeapReservedBytes();
                for (long round = 0; round < rounds; round++) {
                    stack.push(round * pgas.size() + pgas.rank());
                    assertTrue(popped.add(stack.pop().orElseThrow()));
                }
                long growth = pgas.metrics().getHeapReservedBytes() - before;
                assertTrue(growth < 256 << 10, "the heap grew by " + growth + " bytes");
            });
        }
        assertEquals(3 * rounds, popped.size());
    }

    @Test
    void newcomerEmptiesAFullHeapAndItsRoomIsUsedAgain() {
        try (LocalCluster cluster = LocalCluster.start(2, config -> config.heapLimit(1 << 20))) {
            Pgas owner = cluster.rank(0);
            GlobalPtr top = owner.attach(Long.BYTES).pointer();
            LockFreeStack pusher = new LockFreeStack(owner, top);
            assertThrows(OutOfGlobalMemoryException.class, () -> {
                for (long value = 1; value < 1 << 20; value++) {
                    pusher.push(value);
                }
            });

            LockFreeStack popper = new LockFreeStack(cluster.rank(1), top);
            long newest = popper.pop().orElseThrow();
            for (long value = newest - 1; value > 0; value--) {
                assertEquals(value, popper.pop().orElseThrow());
            }
            for (long value = 1; value <= newest; value++) {
                pusher.push(value);
            }
        }
    }

    @Test
    void sampleRunsAsProcessesOnMixedRoutes() {
        List<String> output = Ranks.run(3, Layout.hosts(2), LockFreeStack.class, "--rounds", "200");
        assertEquals("stack: OK", output.getLast());
    }
}
