package io.pgas.stress.sequences;

import static io.pgas.stress.sequences.Call.contains;
import static io.pgas.stress.sequences.Call.contents;
import static io.pgas.stress.sequences.Call.iterateAndRemove;
import static io.pgas.stress.sequences.Call.remove;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Node;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.internal.pool.Pool;
import io.pgas.stress.steps.Participant;
import java.util.List;

class QueueEveryStepTest extends Interruptions<Fifo> {
    private static final int CAPACITY = 4;

    /** The queue starts as if after this many removals, so that claims are made as the count's low bits wrap. */
    private static final long PAST = (3L << 16) - 1;

    private static final int REMOVALS_OFFSET = 16;

    private static final Call<Fifo> POLL =
            new Call<>("poll", queue -> decode(queue.poll()), model -> model.isEmpty() ? "none" : model.removeFirst());
    private static final Call<Fifo> PEEK =
            new Call<>("peek", queue -> decode(queue.peek()), model -> model.isEmpty() ? "none" : model.getFirst());
    private static final Call<Fifo> SIZE = new Call<>("size", Fifo::size, model -> (long) model.size());

    QueueEveryStepTest() {
        super(Kind.QUEUE, 1, CAPACITY, 1);
    }

    @Override
    Fifo handle(Participant participant, Structure structure) {
        return new QueueHandle(participant, structure).fifo();
    }

    @Override
    void prepare(Participant creator, Structure structure) {
        Pool pool = structure.pool(0, creator.heap(0));
        Node.setOrder(pool.memory(), pool.root(), PAST);
        pool.memory().putLongVolatile(pool.root() + REMOVALS_OFFSET, PAST << 1);
    }

    @Override
    Call<Fifo> add(long item) {
        return new Call<>(
                "offer " + item,
                queue -> queue.offer(Codec.LONG.encode(item)),
                model -> model.size() < CAPACITY && model.add(item));
    }

    @Override
    List<List<Call<Fifo>>> beginnings() {
        return List.of(
                List.of(),
                List.of(add(1), POLL, add(2)),
                List.of(add(1), add(2), add(3)),
                List.of(add(1), add(3), add(4), add(2)));
    }

    @Override
    List<Call<Fifo>> victimsCalls() {
        return List.of(add(5), POLL, PEEK, SIZE, contains(2), remove(2), iterateAndRemove(2));
    }

    @Override
    List<List<Call<Fifo>>> survivorsScripts() {
        return List.of(
                List.of(PEEK, SIZE, add(6), add(7), SIZE, contents()),
                List.of(add(6), remove(2), remove(1), SIZE, add(7), add(8), add(9), SIZE),
                aroundChurn(List.of(POLL, POLL, POLL, POLL, POLL), List.of(add(6), add(7), SIZE)));
    }

    private static Object decode(byte[] element) {
        return element == null ? "none" : Codec.LONG.decode(element);
    }
}
