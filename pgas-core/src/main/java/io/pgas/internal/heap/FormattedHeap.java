package io.pgas.internal.heap;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A heap laid out as {@link HeapHeader} says, on any {@link Memory}. */
public final class FormattedHeap implements Heap {
    private final Memory memory;
    private final HeapHeader header;
    private final EventCounts events;
    private final SegmentTable table;
    private final AccessGuards guards;
    private final SegmentAccess access;
    private final @Nullable WordAccess words;
    private final ConcurrentMap<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    FormattedHeap(Memory memory, HeapHeader header) {
        MetadataZone metadata = new MetadataZone(memory, header.metadataZone());
        this.memory = memory;
        this.header = header;
        this.events = new EventCounts(memory, HeapHeader.EVENT_COUNTS);
        this.table = new SegmentTable(memory, metadata);
        this.guards = new AccessGuards(memory, metadata);
        this.access = new SegmentAccess(header.rank(), memory, table, guards);
        this.words = memory instanceof MappedMemory mapped ? new WordAccess(mapped, table, guards, access) : null;
    }

    public HeapHeader header() {
        return header;
    }

    public SegmentAccess access() {
        return access;
    }

    /** Returns the shortcut for word operations, which only a mapped heap has. */
    public @Nullable WordAccess words() {
        return words;
    }

    /** Returns the address of zeroed pages that are never freed. {@code bytes} is a multiple of the page size. */
    public long allocateMetadata(long bytes) {
        return new MetadataZone(memory, header.metadataZone()).allocate(bytes);
    }

    /** Applies a {@link WordOp}, by the shortcut if there is one, and returns the word's previous value. */
    public long word(int operation, long pointer, long value, long expected) {
        return words != null
                ? words.word(operation, pointer, value, expected)
                : access.word(operation, pointer, value, expected);
    }

    /** Returns how many times the owner has started on this heap. */
    public long incarnation() {
        return memory.getLongVolatile(HeapHeader.INCARNATION);
    }

    public Lineage lineage() {
        return Lineage.read(uuid(), memory::getLongVolatile);
    }

    /** Makes a service's heap older, and returns its {@linkplain TrustMark#age age}. Only its owner calls this. */
    public long advanceAge() {
        return TrustMark.taggedAge(uuid(), memory.getAndAddLong(HeapHeader.AGE, 1) + 1);
    }

    /** Has a service's heap remember an epoch, unless it knows of a later one, and returns it. Only its owner calls this. */
    public int raiseEpoch(int atLeast) {
        int epoch = Math.max(atLeast, epoch());
        memory.putLongVolatile(HeapHeader.EPOCH, epoch);
        return epoch;
    }

    @Override
    public long session() {
        return memory.getLongVolatile(HeapHeader.SESSION);
    }

    @Override
    public long latestStart() {
        return header.service() ? Lineage.latest(uuid(), memory::getLongVolatile) : 0;
    }

    @Override
    public boolean descendsFrom(long start) {
        if (start == latestStart()) {
            return true;
        }
        Lineage lineage = lineage();
        if (!HeapId.isTagged(start, uuid()) || lineage.lacks(start)) {
            throw new IllegalStateException("rank " + rank()
                    + " has gone back to an older copy of its heap, so what was claimed before that is void");
        }
        return lineage.contains(start);
    }

    @Override
    public long limit() {
        return memory.getLongVolatile(HeapHeader.LIMIT);
    }

    @Override
    public long capacity() {
        return memory instanceof MappedMemory mapped
                ? Math.min(limit(), reservedBytes() + mapped.file().freeBytes())
                : limit();
    }

    public void setLimit(long limit) {
        memory.putLongVolatile(HeapHeader.LIMIT, limit);
    }

    @Override
    public int rank() {
        return header.rank();
    }

    @Override
    public UUID uuid() {
        return header.uuid();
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
        return header.poolZone();
    }

    @Override
    public long reservedBytes() {
        return memory.getLongVolatile(HeapHeader.RESERVED);
    }

    @Override
    public <T> T attachment(Class<T> type, Function<Heap, T> factory) {
        Object existing = attachments.get(type);
        if (existing != null) {
            return type.cast(existing);
        }
        T created = factory.apply(this);
        existing = attachments.putIfAbsent(type, created);
        return existing == null ? created : type.cast(existing);
    }

    int epoch() {
        return (int) memory.getLongVolatile(HeapHeader.EPOCH) & HeapId.LAST_EPOCH;
    }

    SegmentTable table() {
        return table;
    }

    AccessGuards guards() {
        return guards;
    }
}
