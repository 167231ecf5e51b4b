package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class WordAccessTest {
    @Test
    void closingKeepsTheHeapMappedUntilAnAccessUnderWayHasEnded() throws InterruptedException {
        Pgas pgas = Pgas.join(PgasConfig.builder().build());
        AttachedSegment segment = (AttachedSegment) pgas.attach(Long.BYTES);
        FormattedHeap heap = segment.heap();
        long origin = ((MappedMemory) heap.memory()).mapping().address();
        MemorySegment guard = MemorySegment.ofAddress(
                        origin + AccessGuards.usualSlot(heap.guards().firstBlock()))
                .reinterpret(Long.BYTES);
        // As a thread leaves it that is descheduled just after its claim.
        guard.set(JAVA_LONG, 0, segment.entry | AccessGuards.UNCHECKED);

        Thread closer = Thread.ofPlatform().daemon().start(pgas::close);
        while (closer.isAlive() && !isWaitingForAccesses(closer)) {
            Thread.onSpinWait();
        }

        assertTrue(closer.isAlive(), "the heap was unmapped under an access");
        guard.set(JAVA_LONG, 0, 0);
        closer.join();
    }

    private static boolean isWaitingForAccesses(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        return Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("parkNanos"))
                && Arrays.stream(stack).anyMatch(frame -> frame.getClassName().equals(MappedMemory.class.getName()));
    }
}
