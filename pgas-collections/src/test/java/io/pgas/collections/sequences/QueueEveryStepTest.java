package io.pgas.collections.sequences;

import static io.pgas.collections.sequences.Call.contains;
import static io.pgas.collections.sequences.Call.contents;
import static io.pgas.collections.sequences.Call.iterateAndRemove;
import static io.pgas.collections.sequences.Call.remove;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.EveryStep;
import io.pgas.testing.steps.EveryStep.Fate;
import io.pgas.testing.steps.EveryStep.Scene;
import io.pgas.testing.steps.Participant;
import java.util.List;
import org.junit.jupiter.api.Test;

class QueueEveryStepTest extends Interruptions<QueueHandle> {
    private static final int CAPACITY = 4;

    /** More than a poll takes to claim, mark and settle. */
    private static final int POLL_STEPS = 30;

    /** The queue starts as if after this many removals, so that claims are made as the count's low bits wrap. */
    private static final long PAST = (3L << 16) - 1;

    private static final int REMOVALS_OFFSET = 16;
    private static final int TAIL_OFFSET = 128;
    private static final long VACANCY = PAST << 4 | 4;

    private static final Call<QueueHandle> POLL =
            new Call<>("poll", queue -> decode(queue.poll()), model -> model.isEmpty() ? "none" : model.removeFirst());
    private static final Call<QueueHandle> PEEK =
            new Call<>("peek", queue -> decode(queue.peek()), model -> model.isEmpty() ? "none" : model.getFirst());
    private static final Call<QueueHandle> SIZE = new Call<>("size", QueueHandle::size, model -> (long) model.size());

    QueueEveryStepTest() {
        super(QueueKind.INSTANCE, 1, CAPACITY, 1);
    }

    @Override
    QueueHandle handle(Participant participant, Structure structure) {
        return new QueueHandle(structure);
    }

    @Override
    void prepare(Participant creator, Structure structure) {
        Pool pool = creator.pools(0)
                .open(structure.token(0), structure.descriptor().kind().poolKind());
        pool.memory().putLongVolatile(pool.root(), VACANCY);
        pool.memory().putLongVolatile(pool.root() + TAIL_OFFSET, VACANCY);
        pool.memory().putLongVolatile(pool.root() + REMOVALS_OFFSET, PAST << 1);
    }

    @Override
    Call<QueueHandle> add(long item) {
        return new Call<>(
                "offer " + item,
                queue -> queue.offer(Codec.LONG.encode(item)),
                model -> model.size() < CAPACITY && model.add(item));
    }

    private static Call<QueueHandle> giveBack(long item) {
        return new Call<>("give back " + item, queue -> queue.giveBack(List.of(Codec.LONG.encode(item))), model -> {
            model.addFirst(item);
            return 1;
        });
    }

    @Override
    List<List<Call<QueueHandle>>> beginnings() {
        return List.of(
                List.of(),
                List.of(add(1), POLL, add(2)),
                List.of(add(1), add(2), add(3)),
                List.of(add(2), add(3), giveBack(1)),
                List.of(add(1), add(3), add(4), add(2)));
    }

    @Override
    List<Call<QueueHandle>> victimsCalls() {
        return List.of(add(5), POLL, PEEK, SIZE, contains(2), remove(2), iterateAndRemove(2));
    }

    @Override
    List<List<Call<QueueHandle>>> survivorsScripts() {
        return List.of(
                List.of(PEEK, SIZE, add(6), add(7), SIZE, contents()),
                List.of(add(6), remove(2), remove(1), SIZE, add(7), add(8), add(9), SIZE),
                List.of(remove(1), remove(3), add(6), add(7), add(8), contents()),
                aroundChurn(List.of(POLL, POLL, POLL, POLL, POLL), List.of(add(6), add(7), SIZE)));
    }

    @Test
    void aCallerFrozenWhileItFinishesADeadConsumersClaimHarmsNoLaterElement() {
        for (int step = 0; step < POLL_STEPS; step++) {
            int deathStep = step;
            EveryStep.check(Fate.FROZEN, () -> sizeAfterConsumerDiedAt(deathStep));
        }
    }

    private Scene sizeAfterConsumerDiedAt(int step) {
        var world = new ArrayWorld(1, 256);
        List<Participant> everyone = List.of(world.join(0), world.join(-1), world.join(-1));
        List<QueueHandle> queues = everyone.stream()
                .map(each -> handle(
                        each, Structure.open(each, "it", QueueKind.INSTANCE, List.of(), Placement.on(0), CAPACITY)))
                .toList();
        QueueHandle survivor = queues.get(0);
        List.of(add(1), add(2)).forEach(call -> call.runOn(survivor));
        everyone.get(1).after(step, everyone.get(1)::kill);
        try {
            queues.get(1).poll();
        } catch (Participant.Killed expected) {
            everyone.get(0).pools(0).tidy();
        }
        return new Scene(
                everyone.get(2),
                queues.get(2)::size,
                () -> List.of(POLL, POLL, add(6), add(7), add(8)).forEach(call -> call.runOn(survivor)),
                () -> assertEquals(
                        List.of(6L, 7L, 8L), Call.<QueueHandle>contents().real().apply(survivor)));
    }

    private static Object decode(byte[] element) {
        return element == null ? "none" : Codec.LONG.decode(element);
    }
}
