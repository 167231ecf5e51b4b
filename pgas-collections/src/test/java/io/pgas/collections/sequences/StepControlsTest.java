package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.internal.memory.Memory;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The negative controls of freezing and killing at every step. Each is right as long as nobody interrupts it. */
class StepControlsTest {
    private static final long LOCK = 2048;

    @Test
    void catchesAPollThatIsAPeekAndARemoval() {
        Call<QueueHandle> tornPoll = new Call<>(
                "torn poll",
                queue -> {
                    byte[] first = queue.peek();
                    if (first == null) {
                        return "none";
                    }
                    queue.run(Scan.removeFirst(first));
                    return Codec.LONG.decode(first);
                },
                model -> model.isEmpty() ? "none" : model.removeFirst());
        assertCaught("torn poll gave", () -> new QueueEveryStepTest().atEveryStep(tornPoll, Fate.FROZEN, true));
    }

    @Test
    void catchesAnOperationThatADeathLeavesHalfDone() {
        Call<QueueHandle> rotate = new Call<>(
                "rotate",
                queue -> {
                    byte[] first = queue.poll();
                    return first == null || queue.offer(first);
                },
                model -> {
                    Collections.rotate(model, -1);
                    return true;
                });
        assertCaught("rotate gave null", () -> new QueueEveryStepTest().atEveryStep(rotate, Fate.KILLED, true));
    }

    @ParameterizedTest
    @EnumSource
    void catchesALock(Fate fate) {
        assertCaught(
                "no progress",
                () -> EveryStep.check(fate, () -> {
                    ArrayWorld world = new ArrayWorld(1, 32);
                    Participant victim = world.join(0);
                    Participant other = world.join(0);
                    return new Scene(victim, () -> createUnderLock(victim), () -> createUnderLock(other), () -> {});
                }));
    }

    private static void createUnderLock(Participant participant) {
        Memory memory = participant.heap(0).memory();
        while (!memory.compareAndSetLong(LOCK, 0, 1)) {
            Thread.onSpinWait();
        }
        participant.pools(0).create(1);
        memory.putLongVolatile(LOCK, 0);
    }

    private static void assertCaught(String verdict, Executable check) {
        String message = assertThrows(AssertionError.class, check).getMessage();
        assertTrue(message.contains(verdict), message);
    }
}
