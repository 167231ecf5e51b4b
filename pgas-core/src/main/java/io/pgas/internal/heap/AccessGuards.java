package io.pgas.internal.heap;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Hazard slots (Michael, 2004) that keep a detached segment's memory from being reused under an access in progress.
 *
 * <p>An access claims a slot by a CAS from zero to the address of the segment's table entry, and only then reads the entry.
 * The owner marks the entry dead with a volatile write, and only then scans the slots. So either the access sees the segment
 * dead, or the owner sees the slot and keeps the memory. Slots are claimed per access rather than per thread, so there can be
 * any number of threads.
 *
 * <p>Each mapper has blocks of its own, so a stopped process holds up nobody else. A block's slots are ignored, and the block
 * is taken over, only when its mapper is proved dead. Blocks form a list that only grows. Since every mapper has one, the list
 * also tells of their {@link Deaths}.
 *
 * <pre>
 * block:  0 mapper, or 0 if unused    8 older block    16 a mapper that has closed, or whose death is counted
 *         64 * (1..16) slots
 * </pre>
 */
final class AccessGuards {
    static final int SLOTS = 16;
    static final int MOST_PROVIDED = 64;

    /** Set in a slot that {@link WordAccess} holds. */
    static final long UNCHECKED = 1;

    private static final int STRIDE = 64;
    private static final int BLOCK_BYTES = (SLOTS + 1) * STRIDE;
    private static final int OLDER = 8;
    private static final int ACCOUNTED_FOR = 16;

    private final Memory memory;
    private final MetadataZone metadata;
    private final long firstBlock;
    private volatile long[] blocks;
    private final Queue<Long> viewBlocks = new ConcurrentLinkedQueue<>();

    AccessGuards(Memory memory, MetadataZone metadata) {
        this.memory = memory;
        this.metadata = metadata;
        this.firstBlock = takeBlock(true);
        this.blocks = new long[] {firstBlock};
    }

    /** Adds unused blocks ahead of need, so that peers can still make first contact when the heap is full. */
    static void provide(Memory memory, MetadataZone metadata, int mappers) {
        provide(memory, metadata, mappers, true);
    }

    private static void provide(Memory memory, MetadataZone metadata, int mappers, boolean forJoining) {
        long bytes = Math.ceilDiv(Math.min(mappers, MOST_PROVIDED) * BLOCK_BYTES, PAGE_BYTES) * (long) PAGE_BYTES;
        long start = metadata.allocate(bytes, forJoining);
        for (long block = start; block + BLOCK_BYTES <= start + bytes; block += BLOCK_BYTES) {
            long newest;
            do {
                newest = memory.getLongVolatile(HeapHeader.NEWEST_GUARD_BLOCK);
                memory.putLongPlain(block + OLDER, newest);
            } while (!memory.compareAndSetLong(HeapHeader.NEWEST_GUARD_BLOCK, newest, block));
        }
    }

    /** Checks the list of blocks in a stored heap. A cycle comes back to a range that is taken. */
    static void check(Memory memory, MetadataCheck metadata) {
        long block = memory.getLongPlain(HeapHeader.NEWEST_GUARD_BLOCK);
        do {
            metadata.requireOwnRange(block, BLOCK_BYTES, "a block of access guards");
            long mapper = memory.getLongPlain(block);
            Damage.require(
                    mapper >= 0 && mapper < memory.mapperId(), "an access guard names a process that never came");
            block = memory.getLongPlain(block + OLDER);
        } while (block != 0);
    }

    /** Guards a table entry and returns the slot to {@link #release}. The CAS is also the fence before the entry is read. */
    long claim(long entry) {
        long slot = usualSlot(firstBlock);
        return memory.compareAndSetLong(slot, 0, entry) ? slot : claimAnother(entry);
    }

    /** Returns the slot that this thread tries first. */
    static long usualSlot(long firstBlock) {
        return slot(firstBlock, (int) Thread.currentThread().threadId() & (SLOTS - 1));
    }

    long firstBlock() {
        return firstBlock;
    }

    /** Takes a block whose slots {@link #claim} never uses. */
    long takeBlockForViews(boolean forJoining) {
        long block = takeBlock(forJoining);
        viewBlocks.add(block);
        return block;
    }

    void release(long slot) {
        memory.putLongRelease(slot, 0);
    }

    /** Returns the table entries that live mappers are guarding. */
    Set<Long> guardedEntries() {
        return guardedEntries(memory);
    }

    /** Does the same through another view of the memory. */
    Set<Long> guardedEntries(Memory view) {
        Set<Long> entries = new HashSet<>();
        // Asking costs a system call, and a mapper may have many views open.
        Map<Long, Boolean> alive = new HashMap<>();
        for (long block = newestBlock(); block != 0; block = view.getLongPlain(block + OLDER)) {
            if (view.getLongVolatile(block) == 0) {
                continue;
            }
            for (int index = 0; index < SLOTS; index++) {
                long entry = view.getLongVolatile(slot(block, index));
                // The mapper is read after the slot, so a takeover in between cannot pass a live guard off as dead.
                if (entry != 0 && alive.computeIfAbsent(view.getLongVolatile(block), view::isAlive)) {
                    entries.add(entry & ~UNCHECKED);
                }
            }
        }
        return entries;
    }

    /** Counts the mappers that have died since the last call by anybody. */
    void countDeaths() {
        for (long block = newestBlock(); block != 0; block = memory.getLongPlain(block + OLDER)) {
            long mapper = memory.getLongVolatile(block);
            if (mapper != 0 && memory.getLongVolatile(block + ACCOUNTED_FOR) != mapper && !memory.isAlive(mapper)) {
                countDeath(block, mapper);
            }
        }
    }

    /** Says that this mapper is closing, so that its going will not count as a death. */
    void announceClosing() {
        for (long block : blocks) {
            memory.putLongVolatile(block + ACCOUNTED_FOR, memory.mapperId());
        }
        viewBlocks.forEach(block -> memory.putLongVolatile(block + ACCOUNTED_FOR, memory.mapperId()));
    }

    private long claimAnother(long entry) {
        while (true) {
            long[] seen = blocks;
            for (long block : seen) {
                for (int index = 0; index < SLOTS; index++) {
                    long slot = slot(block, index);
                    if (memory.getLongVolatile(slot) == 0 && memory.compareAndSetLong(slot, 0, entry)) {
                        return slot;
                    }
                }
            }
            try {
                remember(takeBlock(false));
            } catch (OutOfGlobalMemoryException full) {
                // Every slot is held by a thread of this process that is in the middle of one access.
                LockSupport.parkNanos(50_000);
            }
        }
    }

    private synchronized void remember(long block) {
        long[] more = Arrays.copyOf(blocks, blocks.length + 1);
        more[more.length - 1] = block;
        blocks = more;
    }

    private long takeBlock(boolean forJoining) {
        while (true) {
            // Unused and closed blocks first, since finding a dead mapper costs a system call for each block.
            long block = takeOver(false);
            if (block == 0) {
                block = takeOver(true);
            }
            if (block != 0) {
                return block;
            }
            provide(memory, metadata, PAGE_BYTES / BLOCK_BYTES, forJoining);
        }
    }

    private long takeOver(boolean fromTheDead) {
        for (long block = newestBlock(); block != 0; block = memory.getLongPlain(block + OLDER)) {
            long mapper = memory.getLongVolatile(block);
            if (mapper != 0) {
                boolean isWorthAsking = fromTheDead || memory.getLongVolatile(block + ACCOUNTED_FOR) == mapper;
                if (!isWorthAsking || memory.isAlive(mapper)) {
                    continue;
                }
                countDeath(block, mapper);
            }
            if (memory.compareAndSetLong(block, mapper, memory.mapperId())) {
                for (int index = 0; index < SLOTS; index++) {
                    release(slot(block, index));
                }
                return block;
            }
        }
        return 0;
    }

    /** Counts a mapper that is gone, unless it closed or has been counted. A race can count a death twice, and never hides one. */
    private void countDeath(long block, long mapper) {
        if (memory.getLongVolatile(block + ACCOUNTED_FOR) != mapper) {
            memory.getAndAddLong(HeapHeader.DEATHS, 1);
            memory.putLongVolatile(block + ACCOUNTED_FOR, mapper);
        }
    }

    private long newestBlock() {
        return memory.getLongVolatile(HeapHeader.NEWEST_GUARD_BLOCK);
    }

    static long slot(long block, int index) {
        return block + (index + 1L) * STRIDE;
    }
}
