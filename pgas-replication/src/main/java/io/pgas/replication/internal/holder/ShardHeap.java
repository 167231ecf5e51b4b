package io.pgas.replication.internal.holder;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.ordered.CopyHeader;
import io.pgas.internal.pool.ChangedStripes;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Upkeep;
import io.pgas.internal.route.Handler;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.protocol.ShardMachine;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A replicated shard as a heap that has pools and nothing else. Its rank is the shard's number. */
final class ShardHeap implements Heap, ShardMachine {
    /** In the page that is always reserved. Nobody sleeps on them, so they are never written. */
    private static final long EVENT_COUNTS = Layout.IMAGE + 1024;

    private static final Zone POOLS = CopyHeader.POOLS;

    private final int shard;
    private final UUID service;
    private final Overlay overlay;
    private final Memory memory;
    private final EventCounts events;
    private final IntFunction<Handler> handlers;
    private final Map<Class<?>, Object> attachments = new HashMap<>();
    private final ChangedStripes changedStripes = ChangedStripes.of(this);

    ShardHeap(int shard, UUID service, Overlay overlay, Function<Heap, IntFunction<Handler>> handlersOf) {
        this.shard = shard;
        this.service = service;
        this.overlay = overlay;
        this.memory = new OverlayMemory(overlay);
        this.events = new EventCounts(memory, EVENT_COUNTS);
        this.handlers = handlersOf.apply(this);
    }

    /** Returns the page that every image has from its founding, besides its own first. */
    static Zone firstPoolPage() {
        return new Zone(POOLS.start(), Memory.PAGE_BYTES);
    }

    @Override
    public Handler handler(int id) {
        return handlers.apply(id);
    }

    @Override
    public boolean maintain() {
        Pools pools = Pools.of(this);
        return pools.anchor() != null && pools.compactInBackground();
    }

    @Override
    public boolean needsUpkeep() {
        return Upkeep.of(this).isDue();
    }

    @Override
    public void upkeep() {
        Upkeep.of(this).step();
    }

    @Override
    public long takeChangedStripes() {
        return changedStripes.take();
    }

    @Override
    public int rank() {
        return shard;
    }

    @Override
    public UUID uuid() {
        return new UUID(service.getMostSignificantBits(), service.getLeastSignificantBits() + shard);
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
        return POOLS;
    }

    @Override
    public long reservedBytes() {
        return overlay.reservedBytes();
    }

    @Override
    public long limit() {
        return POOLS.bytes();
    }

    @Override
    public <T> T attachment(Class<T> type, Function<Heap, T> factory) {
        Object known = attachments.get(type);
        if (known == null) {
            known = factory.apply(this);
            attachments.put(type, known);
        }
        return type.cast(known);
    }
}
