package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Call.result;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.CONTAINS;
import static io.pgas.testing.model.Verb.DELETE;
import static io.pgas.testing.model.Verb.PEEK;
import static io.pgas.testing.model.Verb.POLL;
import static io.pgas.testing.model.Verb.SIZE;
import static io.pgas.testing.model.Verb.STIR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.util.List;

/** A bounded queue. */
public class QueueTrial extends Trial {
    static final List<Verb> VERBS = List.of(APPEND, APPEND, APPEND, POLL, POLL, PEEK, SIZE, CONTAINS, DELETE, STIR);

    static final List<Scenario> SCENARIOS = List.of(
            // A poll and a removal want one element.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(POLL))
                    .lane(Call.of(DELETE, 1), Call.of(SIZE)),
            // Two offers want the last place.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(APPEND, 3))
                    .lane(Call.of(APPEND, 4), Call.of(POLL)),
            // The last node goes while another is linked behind it, and its block is reused.
            Scenario.after(Call.of(APPEND, 1))
                    .lane(Call.of(APPEND, 2))
                    .lane(Call.of(POLL), Call.of(APPEND, 3), Call.of(APPEND, 4)),
            // Neighbours are unlinked at once.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2), Call.of(APPEND, 3))
                    .lane(Call.of(DELETE, 2), Call.of(PEEK))
                    .lane(Call.of(POLL), Call.of(APPEND, 4)));

    /** Each has a lane that moves every node. */
    static final List<Scenario> MOVES = List.of(
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(STIR))
                    .lane(Call.of(POLL), Call.of(DELETE, 2)),
            Scenario.after(Call.of(APPEND, 1)).lane(Call.of(STIR)).lane(Call.of(APPEND, 2), Call.of(SIZE)),
            // The only node, which has been removed, is closed while another is linked behind it.
            Scenario.after(Call.of(APPEND, 1), Call.of(POLL))
                    .lane(Call.of(STIR))
                    .lane(Call.of(APPEND, 2), Call.of(PEEK)),
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(STIR))
                    .lane(Call.of(STIR), Call.of(CONTAINS, 2)));

    private static final int KIND = QueueKind.INSTANCE.poolKind();

    final Pool pool = processes.getFirst().pools(0).create(KIND);
    private final List<Fifo> queues = handles(process ->
            new Fifo(process.pools(0).open(pool.token(), KIND), process.heap(0).events(), Model.QUEUE_CAPACITY));

    public QueueTrial() {
        super(1);
    }

    /** A negative control: it is linearizable, but a caller that stops holds up the others. */
    public static final class Locked extends QueueTrial {
        @Override
        long apply(int process, Call call) {
            Memory memory = processes.get(process).heap(0).memory();
            while (!memory.compareAndSetLong(pool.labelAddress(), 0, 1)) {
                Thread.onSpinWait();
            }
            long result = super.apply(process, call);
            memory.putLongVolatile(pool.labelAddress(), 0);
            return result;
        }
    }

    @Override
    long apply(int process, Call call) {
        Fifo queue = queues.get(process);
        return switch (call.verb()) {
            case APPEND -> result(queue.offer(Codec.LONG.encode(call.value())));
            case POLL -> decode(queue.poll());
            case PEEK -> decode(queue.peek());
            case SIZE -> queue.size();
            case STIR -> EveryBlock.move(processes.get(process), 0, QueueKind.INSTANCE, pool.token());
            default -> ListTrial.search(queue, call);
        };
    }

    @Override
    List<Long> audit() {
        List<Long> items = new Elements<>(queues.getFirst(), Codec.LONG).copy();
        assertEquals(items.size(), queues.getFirst().size());
        return items;
    }
}
