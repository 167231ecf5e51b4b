package io.pgas.internal.ordered;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.ReadOnlyMemory;
import io.pgas.internal.linux.BootClock;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.route.LocalCopy;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;

/** One copy in a holder's file, as a reader maps it. Once that is unmapped, reading throws {@link IllegalStateException}. */
public final class MappedCopy implements LocalCopy, Heap, LongUnaryOperator, LongSupplier {
    private final int shard;
    private final ReadOnlyMemory memory;
    private final BootClock clock;
    private final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    /** Takes the part of the file that holds all the copies. */
    public MappedCopy(MemorySegment copies, int shard, BootClock clock) {
        this.shard = shard;
        this.memory = new ReadOnlyMemory(
                copies.asSlice(shard * CopyHeader.COPY_BYTES, CopyHeader.COPY_BYTES), CopyHeader.VERSION);
        this.clock = clock;
    }

    public boolean hasLease() {
        return clock.nanos() < applyAsLong(CopyHeader.LEASE);
    }

    @Override
    public long beginRead(long stripes) {
        return CopyHeader.beginRead(this, stripes);
    }

    @Override
    public boolean wasCurrent(long version, long stripes) {
        return CopyHeader.wasCurrent(this, version, stripes, this);
    }

    /** Reads a word. */
    @Override
    public long applyAsLong(long address) {
        return memory.getLongVolatile(address);
    }

    /** Reads the clock. */
    @Override
    public long getAsLong() {
        return clock.nanos();
    }

    @Override
    public Heap heap() {
        return this;
    }

    @Override
    public int rank() {
        return shard;
    }

    @Override
    public UUID uuid() {
        return new UUID(0, shard);
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public EventCounts events() {
        throw new UnsupportedOperationException("nobody waits on a copy");
    }

    @Override
    public Zone poolZone() {
        return CopyHeader.POOLS;
    }

    @Override
    public long reservedBytes() {
        throw new UnsupportedOperationException("only a shard's primary knows its size");
    }

    @Override
    public long limit() {
        return CopyHeader.POOLS.bytes();
    }

    @Override
    public <T> T attachment(Class<T> type, Function<Heap, T> factory) {
        if (!attachments.containsKey(type)) {
            attachments.putIfAbsent(type, factory.apply(this));
        }
        return type.cast(attachments.get(type));
    }
}
