package io.pgas.collections.memory;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/**
 * Any structure, as a collection of values that begin with their numbers.
 *
 * @param retain removes the values whose numbers do not pass
 * @param numbers gives those that are left, after checking their bytes
 */
record Store(Consumer<byte[]> add, Consumer<LongPredicate> retain, Supplier<List<Long>> numbers) {
    enum Kind {
        MAP,
        QUEUE,
        LIST,
        WORK_QUEUE
    }

    static Store open(Kind kind, Pgas pgas, String name) {
        return switch (kind) {
            case MAP -> {
                GlobalMap<Long, byte[]> map = GlobalMap.open(pgas, name, Codec.LONG, Codec.BYTES);
                yield new Store(
                        value -> map.set(numberOf(value), value),
                        kept -> map.keySet().removeIf(key -> !kept.test(key)),
                        () -> map.values().stream().map(Store::checked).sorted().toList());
            }
            case QUEUE -> of(GlobalQueue.open(pgas, name, Codec.BYTES));
            case LIST -> of(GlobalList.open(pgas, name, Codec.BYTES));
            case WORK_QUEUE -> of(WorkQueue.open(pgas, name, Codec.BYTES));
        };
    }

    static byte[] value(long number, int bytes) {
        ByteBuffer value = ByteBuffer.allocate(bytes).putLong(number);
        return value.putLong(bytes - Long.BYTES, number).array();
    }

    void add(long number, int bytes) {
        add.accept(value(number, bytes));
    }

    private static Store of(Collection<byte[]> values) {
        return new Store(
                values::add,
                kept -> values.removeIf(value -> !kept.test(numberOf(value))),
                () -> values.stream().map(Store::checked).toList());
    }

    /** The jobs that are kept stay claimed, as slow ones would. */
    private static Store of(WorkQueue<byte[]> queue) {
        List<WorkQueue.Claim<byte[]>> held = new ArrayList<>();
        Consumer<LongPredicate> retain = kept -> {
            for (WorkQueue.Claim<byte[]> claim; (claim = queue.poll(Duration.ofHours(1))) != null; ) {
                if (kept.test(numberOf(claim.job()))) {
                    held.add(claim);
                } else {
                    claim.acknowledge();
                }
            }
        };
        return new Store(queue::submit, retain, () -> {
            held.forEach(WorkQueue.Claim::release);
            held.clear();
            retain.accept(_ -> true);
            return held.stream().map(claim -> checked(claim.job())).sorted().toList();
        });
    }

    private static long numberOf(byte[] value) {
        return ByteBuffer.wrap(value).getLong();
    }

    private static long checked(byte[] value) {
        if (ByteBuffer.wrap(value).getLong(value.length - Long.BYTES) != numberOf(value)) {
            throw new AssertionError("value " + numberOf(value) + " is torn");
        }
        return numberOf(value);
    }
}
