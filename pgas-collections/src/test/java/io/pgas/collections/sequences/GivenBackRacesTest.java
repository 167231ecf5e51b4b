package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** A caller reads a queue's two chains one after the other, while another changes both, at any two of its steps. */
class GivenBackRacesTest {
    private static final int CAPACITY = 2;
    private static final byte[] OFFERED = {1};
    private static final List<byte[]> GIVEN_BACK = List.of(new byte[] {2});

    @Test
    void theSizeIsOneThatTheQueueHad() {
        assertAlways(
                queue -> queue.size() <= 1,
                queue -> queue.giveBack(GIVEN_BACK),
                queue -> {
                    queue.poll();
                    queue.offer(OFFERED);
                },
                queue -> {
                    queue.poll();
                    queue.giveBack(GIVEN_BACK);
                });
    }

    @Test
    void aQueueThatWasNeverEmptyHasAFirstElement() {
        Consumer<Fifo> swap = queue -> {
            queue.giveBack(GIVEN_BACK);
            queue.run(Scan.removeFirst(OFFERED));
        };
        assertAlways(queue -> queue.poll() != null, queue -> queue.offer(OFFERED), swap, _ -> {});
        assertAlways(queue -> queue.peek() != null, queue -> queue.offer(OFFERED), swap, _ -> {});
    }

    @Test
    void aQueueThatWasNeverFullTakesAnElement() {
        assertAlways(
                queue -> queue.offer(OFFERED),
                queue -> queue.giveBack(GIVEN_BACK),
                queue -> {
                    queue.poll();
                    queue.offer(OFFERED);
                },
                _ -> {});
    }

    private static void assertAlways(
            Predicate<Fifo> call, Consumer<Fifo> beginning, Consumer<Fifo> first, Consumer<Fifo> second) {
        for (int step = 0; ; step++) {
            int interruptions;
            int gap = 0;
            do {
                ArrayWorld world = new ArrayWorld(1, 64);
                Participant owner = world.join(0);
                Participant victim = world.join(-1);
                long token =
                        owner.pools(0).create(QueueKind.INSTANCE.poolKind()).token();
                Fifo rival = open(owner, token);
                Fifo queue = open(victim, token);
                beginning.accept(rival);
                int[] ran = {0};
                int later = gap++;
                victim.after(step, () -> {
                    first.accept(rival);
                    ran[0]++;
                    victim.after(later, () -> {
                        second.accept(rival);
                        ran[0]++;
                    });
                });
                assertTrue(call.test(queue), "interrupted at step " + step + ", and " + later + " later");
                interruptions = ran[0];
            } while (interruptions == 2);
            if (interruptions == 0) {
                return;
            }
        }
    }

    private static Fifo open(Participant participant, long token) {
        return new Fifo(
                participant.pools(0).open(token, QueueKind.INSTANCE.poolKind()),
                participant.heap(0).events(),
                CAPACITY);
    }
}
