package io.pgas.internal.route;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReplyTest {
    private final AtomicInteger sleepers = new AtomicInteger(1);
    private Reply reply;

    @Test
    void aSleeperIsTakenOffTheCountOnceAndBeforeItWakes() {
        reply = Reply.sleepingIn(() -> {
            assertEquals(1, sleepers.get());
            reply.wake();
            assertEquals(0, sleepers.get());
        });

        reply.sleepUntilDone(sleepers);

        assertEquals(0, sleepers.get());
    }

    @Test
    void soIsOneWhoseCallEndedJustBeforeItSlept() {
        reply = new Reply();
        reply.wake();

        reply.sleepUntilDone(sleepers);

        assertEquals(0, sleepers.get());
    }

    @Test
    void soIsOneWhoseSleepThrows() {
        reply = Reply.sleepingIn(() -> {
            throw new StackOverflowError();
        });

        assertThrows(StackOverflowError.class, () -> reply.sleepUntilDone(sleepers));
        reply.wake();

        assertEquals(0, sleepers.get());
    }
}
