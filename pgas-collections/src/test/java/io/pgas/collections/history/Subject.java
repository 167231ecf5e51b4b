package io.pgas.collections.history;

import static io.pgas.testing.model.Call.result;
import static io.pgas.testing.model.Verb.ADD;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.CONTAINS;
import static io.pgas.testing.model.Verb.DELETE;
import static io.pgas.testing.model.Verb.GET;
import static io.pgas.testing.model.Verb.IS_EMPTY;
import static io.pgas.testing.model.Verb.PEEK;
import static io.pgas.testing.model.Verb.POLL;
import static io.pgas.testing.model.Verb.PUT;
import static io.pgas.testing.model.Verb.PUT_IF_ABSENT;
import static io.pgas.testing.model.Verb.REMOVE;
import static io.pgas.testing.model.Verb.REMOVE_IF;
import static io.pgas.testing.model.Verb.REPLACE;
import static io.pgas.testing.model.Verb.REPLACE_IF;
import static io.pgas.testing.model.Verb.SET;
import static io.pgas.testing.model.Verb.SIZE;
import static io.pgas.testing.model.Verb.STIR;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.sequences.Names;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Calls;
import io.pgas.testing.model.Model;
import io.pgas.testing.model.Verb;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A structure at home on rank 0, used through the public API. */
enum Subject {
    WORDS,
    MAP,
    /** The map with its other ways of reading, while its table grows and shrinks and its blocks move. */
    MOVING_MAP,
    QUEUE,
    LIST,
    /** A negative control: an add is a read and a write. */
    TORN_ADD,
    /** A negative control: a poll is a peek and a removal. */
    TORN_POLL,
    /** A negative control: a move is a read and a write. */
    TORN_MOVE,
    /** A negative control: a read without a guard does not notice that its block has been reused. */
    UNCHECKED_READ;

    Model model() {
        return switch (this) {
            case WORDS, MAP, MOVING_MAP, TORN_ADD, TORN_MOVE, UNCHECKED_READ -> Model.SLOTS;
            case QUEUE, TORN_POLL -> Model.QUEUE;
            case LIST -> Model.BAG;
        };
    }

    /** The list has more removals than appends, which keeps it short. */
    List<Verb> verbs() {
        return switch (this) {
            case WORDS, TORN_ADD -> List.of(GET, PUT, SET, REPLACE_IF, ADD);
            case MAP, MOVING_MAP, TORN_MOVE, UNCHECKED_READ ->
                List.of(GET, PUT, SET, PUT_IF_ABSENT, REPLACE, REPLACE_IF, REMOVE, REMOVE_IF, ADD, STIR);
            case QUEUE, TORN_POLL -> List.of(APPEND, APPEND, APPEND, POLL, POLL, PEEK, SIZE, CONTAINS, DELETE);
            case LIST -> List.of(APPEND, APPEND, DELETE, DELETE, DELETE, DELETE, CONTAINS, IS_EMPTY);
        };
    }

    /** Opens the structure that belongs to a fresh segment of rank 0: its words, or a collection named after it. */
    ToLongFunction<Call> open(Pgas pgas, GlobalPtr segment) {
        String name = Names.homedOn(0, pgas.size(), Long.toString(segment.bits()));
        return switch (this) {
            case WORDS -> call -> onWords(pgas.memory(), segment, call);
            case MAP -> open(GlobalMap.open(pgas, name, Codec.LONG, Codec.LONG));
            case MOVING_MAP, TORN_MOVE, UNCHECKED_READ ->
                openMoving(pgas, GlobalMap.open(pgas, name, Codec.LONG, Codec.LONG));
            case QUEUE -> {
                GlobalQueue<Long> queue = GlobalQueue.builder(pgas, name, Codec.LONG)
                        .home(0)
                        .capacity(Model.QUEUE_CAPACITY)
                        .open();
                yield call -> Calls.onQueue(queue, call);
            }
            case LIST -> {
                GlobalList<Long> list = GlobalList.open(pgas, name, Codec.LONG);
                yield call -> Calls.onCollection(list, call);
            }
            case TORN_ADD -> tearAdds(WORDS.open(pgas, segment));
            case TORN_POLL -> tearPolls(QUEUE.open(pgas, segment));
        };
    }

    private static ToLongFunction<Call> open(GlobalMap<Long, Long> map) {
        long[] keys = watchedKeys(map);
        return call -> onMap(map, keys, call);
    }

    private ToLongFunction<Call> openMoving(Pgas pgas, GlobalMap<Long, Long> map) {
        long[] keys = watchedKeys(map);
        // The first operation gives rank 0 its part.
        var _ = map.containsKey(keys[0]);
        MovingMap moving = new MovingMap(pgas, map, this == UNCHECKED_READ);
        return call -> switch (call.verb()) {
            case GET -> moving.get(keys[call.key()]);
            case STIR -> this == TORN_MOVE ? moving.moveCarelessly(keys[call.key()]) : moving.stir();
            default -> onMap(map, keys, call);
        };
    }

    private static long[] watchedKeys(GlobalMap<Long, Long> map) {
        return LongStream.iterate(0, key -> key + 1)
                .filter(key -> map.rankOf(key) == 0)
                .limit(Call.KEYS)
                .toArray();
    }

    private static long onWords(GlobalMemory memory, GlobalPtr words, Call call) {
        GlobalPtr word = words.plus((long) call.key() * Long.BYTES);
        return switch (call.verb()) {
            case GET -> memory.getLong(word);
            case PUT -> memory.getAndSetLong(word, call.value());
            case SET -> {
                memory.putLong(word, call.value());
                yield 0;
            }
            case REPLACE_IF -> result(memory.compareAndSetLong(word, call.expected(), call.value()));
            case ADD -> memory.getAndAddLong(word, call.value()) + call.value();
            case CONTENTS -> digest(key -> memory.getLong(words.plus((long) key * Long.BYTES)));
            default -> throw call.unsupported();
        };
    }

    private static long onMap(GlobalMap<Long, Long> map, long[] keys, Call call) {
        long key = keys[call.key()];
        return switch (call.verb()) {
            case SET -> {
                map.set(key, call.value());
                yield 0;
            }
            case ADD -> map.addAndGet(key, call.value());
            case STIR -> {
                // Other keys pile up, so the buckets keep doubling under the watched ones.
                map.set(watchedRanksKey(map), call.value());
                yield 0;
            }
            case CONTENTS -> digest(index -> result(map.get(keys[index])));
            default -> Calls.onMap(map, key, call);
        };
    }

    private static long watchedRanksKey(GlobalMap<Long, Long> map) {
        return ThreadLocalRandom.current()
                .longs(Long.MIN_VALUE, 0)
                .filter(key -> map.rankOf(key) == 0)
                .findFirst()
                .orElseThrow();
    }

    private static long digest(IntToLongFunction valueOfKey) {
        return Model.digest(
                IntStream.range(0, Call.KEYS).mapToObj(valueOfKey::applyAsLong).toList());
    }

    private static ToLongFunction<Call> tearAdds(ToLongFunction<Call> words) {
        return call -> {
            if (call.verb() != ADD) {
                return words.applyAsLong(call);
            }
            long sum = words.applyAsLong(Call.of(GET, call.key(), 0)) + call.value();
            var _ = words.applyAsLong(Call.of(SET, call.key(), sum));
            return sum;
        };
    }

    private static ToLongFunction<Call> tearPolls(ToLongFunction<Call> queue) {
        return call -> {
            if (call.verb() != POLL) {
                return queue.applyAsLong(call);
            }
            long first = queue.applyAsLong(Call.of(PEEK));
            var _ = queue.applyAsLong(Call.of(DELETE, first));
            return first;
        };
    }
}
