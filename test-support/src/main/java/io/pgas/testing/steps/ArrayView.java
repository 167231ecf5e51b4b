package io.pgas.testing.steps;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.internal.pool.Pools;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** An {@link ArrayHeap} as one participant sees it, with pools of the world's geometry. */
final class ArrayView implements Heap {
    private final int rank;
    private final ArrayHeap heap;
    private final Memory memory;
    private final EventCounts events;
    private final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    ArrayView(int rank, ArrayHeap heap, Participant participant, PoolGeometry geometry) {
        this.rank = rank;
        this.heap = heap;
        this.memory = new ArrayMemory(heap, participant);
        this.events = new EventCounts(memory, 0);
        attachments.put(Pools.class, new Pools(this, geometry, 0));
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public EventCounts events() {
        return events;
    }

    @Override
    public Zone poolZone() {
        return heap.poolZone();
    }

    @Override
    public UUID uuid() {
        return new UUID(0, rank);
    }

    @Override
    public long limit() {
        return heap.limit();
    }

    @Override
    public long reservedBytes() {
        return heap.reservedBytes();
    }

    @Override
    public <T> T attachment(Class<T> type, Function<Heap, T> factory) {
        if (!attachments.containsKey(type)) {
            attachments.putIfAbsent(type, factory.apply(this));
        }
        return type.cast(attachments.get(type));
    }
}
