package io.pgas.internal.protocol;

import java.util.AbstractQueue;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls in first-in first-out order, for one thread at a time. It grows before it stores, whereas an {@code ArrayDeque} that runs
 * out of memory while it grows loses every element, whose callers would then wait for ever.
 */
final class CallRing extends AbstractQueue<Call> {
    private @Nullable Call[] slots = new Call[16];
    private int head;
    private int size;

    @Override
    public boolean offer(Call call) {
        if (size == slots.length) {
            @Nullable Call[] larger = new Call[2 * size];
            for (int index = 0; index < size; index++) {
                larger[index] = slots[slot(index)];
            }
            slots = larger;
            head = 0;
        }
        slots[slot(size)] = call;
        size++;
        return true;
    }

    @Override
    public @Nullable Call peek() {
        return slots[head];
    }

    @Override
    public @Nullable Call poll() {
        Call first = slots[head];
        if (first != null) {
            int next = slot(1);
            slots[head] = null;
            head = next;
            size--;
        }
        return first;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public Iterator<Call> iterator() {
        return IntStream.range(0, size)
                .mapToObj(index -> Objects.requireNonNull(slots[slot(index)]))
                .iterator();
    }

    private int slot(int index) {
        return (head + index) & (slots.length - 1);
    }
}
