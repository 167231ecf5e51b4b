package io.pgas.internal.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.route.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class CallQueueTest {
    private static final int THREADS = 3;
    private static final int CALLS = 300_000;

    private final CallQueue queue = new CallQueue();

    @Test
    void eachThreadsCallsAreTakenOnceAndInOrder() {
        List<Thread> adders = IntStream.range(0, THREADS)
                .mapToObj(thread -> Thread.ofPlatform().start(() -> add(thread, CALLS)))
                .toList();
        int[] taken = new int[THREADS];
        while (adders.stream().anyMatch(Thread::isAlive) || !queue.isEmpty()) {
            queue.drain(call -> assertEquals(taken[call.rank]++, call.handler));
        }
        assertEquals(THREADS * CALLS, IntStream.of(taken).sum());
    }

    @Test
    void aCallWhoseTakerThrowsStaysQueuedWithThoseBehindIt() {
        add(0, 3);
        assertThrows(
                IllegalStateException.class,
                () -> queue.drain(_ -> {
                    throw new IllegalStateException();
                }));
        List<Integer> left = new ArrayList<>();
        queue.drain(call -> left.add(call.handler));
        assertEquals(List.of(0, 1, 2), left);
        assertTrue(queue.isEmpty());
    }

    private void add(int rank, int count) {
        Call model = Call.marker(rank, new Reply());
        for (int number = 0; number < count; number++) {
            queue.add(new Call(rank, number, model.request, model.completion));
        }
    }
}
