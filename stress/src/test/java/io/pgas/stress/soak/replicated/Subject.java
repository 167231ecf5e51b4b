package io.pgas.stress.soak.replicated;

import static io.pgas.testing.model.Verb.ADD;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.CONTENTS;
import static io.pgas.testing.model.Verb.GET;
import static io.pgas.testing.model.Verb.PEEK;
import static io.pgas.testing.model.Verb.POLL;
import static io.pgas.testing.model.Verb.PUT;
import static io.pgas.testing.model.Verb.PUT_IF_ABSENT;
import static io.pgas.testing.model.Verb.REMOVE;
import static io.pgas.testing.model.Verb.REPLACE;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Calls;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The kinds of object that clients call. A call's key is the number of its object: an entry of one map, a counter or a queue.
 *
 * <p>A history is linearizable if that of each object is. A call of unknown outcome stays open for ever, and each doubles the
 * search, so all clients turn to a new generation of objects every few seconds. The old ones stay, and are read at the end.
 */
enum Subject {
    ENTRY,
    COUNTER,
    QUEUE;

    /** The first objects of a generation are entries. Then come one counter and one queue. */
    static final int ENTRIES = 8;

    static final int OBJECTS = ENTRIES + 2;

    private static final Duration GENERATION = Duration.ofSeconds(5);

    static Subject of(int object) {
        int place = object % OBJECTS;
        return place < ENTRIES ? ENTRY : place == ENTRIES ? COUNTER : QUEUE;
    }

    /** Returns the first object of the present generation, given when the run began by the machine's monotonic clock. */
    static int firstCurrent(long origin) {
        return OBJECTS * (int) ((System.nanoTime() - origin) / GENERATION.toNanos());
    }

    Model model() {
        return this == QUEUE ? Model.QUEUE : Model.SLOTS;
    }

    /** Each update's result tells of the state before it, so an update that is lost or doubled is not just overwritten. */
    List<Verb> verbs() {
        return switch (this) {
            case ENTRY -> List.of(PUT, PUT, ADD, ADD, PUT_IF_ABSENT, REPLACE, REMOVE);
            case COUNTER -> List.of(ADD, ADD, ADD, GET);
            case QUEUE -> List.of(APPEND, APPEND, POLL, POLL, PEEK);
        };
    }

    /** Returns the verb that reads all of an object. */
    Verb inspection() {
        return this == QUEUE ? CONTENTS : GET;
    }

    /** The entries share one structure, so any entry's handle serves them all. */
    ToLongFunction<Call> open(Pgas pgas, int object) {
        return switch (this) {
            case ENTRY -> {
                GlobalMap<Long, Long> map = GlobalMap.open(pgas, "entries", Codec.LONG, Codec.LONG);
                yield call -> call.verb() == ADD
                        ? map.addAndGet((long) call.key(), call.value())
                        : Calls.onMap(map, call.key(), call);
            }
            case COUNTER -> {
                GlobalCounter counter = GlobalCounter.open(pgas, "counter-" + object);
                yield call -> call.verb() == ADD ? counter.addAndGet(call.value()) : counter.get();
            }
            case QUEUE -> {
                GlobalQueue<Long> queue = GlobalQueue.builder(pgas, "queue-" + object, Codec.LONG)
                        .capacity(Model.QUEUE_CAPACITY)
                        .open();
                yield call -> Calls.onQueue(queue, call);
            }
        };
    }
}
