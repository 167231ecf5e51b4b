package io.pgas.replication.internal.protocol;

import static io.pgas.replication.internal.protocol.Trio.READ;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CallsTest {
    private final Trio trio = new Trio();

    /** No entry tells of a call that changed nothing. Were it run again, a poll that had found nothing could take an element. */
    @Test
    void aCallThatWasAnsweredElsewhereDoesNotRunWhenItReachesAFormerPrimaryThatLeadsAgain() {
        CompletableFuture<Integer> first = trio.call(1, READ, 1);
        trio.run(100);
        assertEquals(1, first.resultNow());

        trio.delayRequestsTo(0);
        CompletableFuture<Integer> second = trio.call(1, READ, 2);
        trio.spread();
        assertEquals(2, second.resultNow());
        trio.gather();
        assertEquals(0, trio.configs[1].primary());
        trio.endDelay();
        trio.run(100);
        assertEquals(2, trio.operationsRun);

        CompletableFuture<Integer> third = trio.call(1, READ, 3);
        trio.run(100);
        assertEquals(3, third.resultNow());
    }

    /** So a subscriber hears at once of an entry that has expired unread. */
    @Test
    void aChangeThatNoCallerAskedForWakesThoseWhoWait() {
        CompletableFuture<Integer> woken = trio.watch(0);
        trio.run(100);
        assertFalse(woken.isDone());
        trio.needsUpkeep = true;
        trio.run(100);
        assertEquals(1, woken.getNow(0));
    }
}
