package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.testing.Threads;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.function.Executable;

/**
 * Keeps word operations, copies and a collective going against the rank that its argument names, until that rank is killed.
 * Prints when the last of them failed, then checks later calls, goes on with the living, and closes.
 */
final class Survivor {
    private static final int BYTES = 200_000;
    private static final long PAUSE_NANOS = 5_000_000;

    private Survivor() {}

    public static void main(String[] arguments) {
        int victim = Integer.parseInt(arguments[0]);
        try (Pgas pgas = Pgas.join()) {
            GlobalMemory memory = pgas.memory();
            List<GlobalPtr> segments = pgas.allGather(pgas.attach(BYTES).pointer());
            if (pgas.rank() == victim) {
                IO.println("ready");
                IO.readln();
            }
            GlobalPtr doomed = segments.get(victim);
            MemorySegment bytes = MemorySegment.ofArray(new byte[BYTES]);
            List<Runnable> accesses = List.of(
                    () -> memory.getAndAddLong(doomed, 1),
                    () -> memory.compareAndSetInt(doomed, 0, 1),
                    () -> Threads.finish(memory.nonBlocking().getLong(doomed)),
                    () -> memory.put(doomed, bytes),
                    () -> memory.get(doomed, bytes));
            IO.println("failed " + lastFailureOfPending(pgas, victim, accesses));

            for (Runnable access : accesses) {
                assertEquals(
                        Outcome.NOT_APPLIED, assertNames(victim, access::run).outcome());
            }
            assertNames(victim, () -> pgas.routeKind(victim));
            assertNames(victim, pgas::barrier);
            assertNames(victim, () -> pgas.broadcast(pgas.rank(), doomed));
            assertNames(victim, () -> pgas.allGather(doomed));
            memory.flush();
            for (GlobalPtr segment : segments) {
                if (segment.rank() != victim) {
                    assertEquals(0, memory.getAndAddLong(segment.plus(8L * pgas.rank()), 1));
                }
            }
        }
    }

    /** Returns the time by the system's monotonic clock, which all processes of a host share. */
    private static long lastFailureOfPending(Pgas pgas, int victim, List<Runnable> accesses) {
        accesses.forEach(Runnable::run);
        AtomicInteger starting = new AtomicInteger(accesses.size() + 1);
        AtomicLong lastFailure = new AtomicLong(System.nanoTime());
        Threads.runAll(Thread.ofPlatform(), accesses.size() + 1, thread -> {
            Runnable call = thread < accesses.size() ? accesses.get(thread) : pgas::barrier;
            if (starting.decrementAndGet() == 0) {
                IO.println("ready");
            }
            assertNames(victim, () -> {
                while (true) {
                    call.run();
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            });
            lastFailure.accumulateAndGet(System.nanoTime(), Math::max);
        });
        return lastFailure.get();
    }

    private static RankUnavailableException assertNames(int victim, Executable call) {
        RankUnavailableException failure = assertThrows(RankUnavailableException.class, call);
        assertEquals(victim, failure.rank(), failure.getMessage());
        assertTrue(failure.getMessage().startsWith("rank " + victim + " "), failure.getMessage());
        return failure;
    }
}
