package io.pgas.collections.internal.partition;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import java.util.function.IntToLongFunction;

/**
 * Grows, shrinks and moves a {@link Partition}'s buckets, a chunk at a time. To <i>build</i> a chunk is to attach it to the {@link
 * Directory} and link its buckets into the list. To <i>drop</i> it is to unlink them, detach it and retire it. A chunk moves by
 * being dropped and built anew.
 *
 * <p><b>Correctness.</b> Buckets are only shortcuts: a search whose own bucket is not ready starts from an earlier one. So nothing
 * here changes the map's contents, and nobody has to wait for any of it. A chunk is built or dropped by its one <i>owner</i>,
 * whose mapper is named in the chunk's first word, in place of a bucket. Others only help as they pass, by declaring a linked
 * bucket ready or unlinking a removed one. So once the owner has seen each bucket out of the list, none can come back, and the
 * chunk is retired like a node. A link carries the tag of its bucket's chunk, so that a caller who has protected one chunk never
 * takes a link into a later one for its own.
 *
 * <p><b>Progress and death.</b> An owner that stops keeps one chunk, whose range is served by its neighbours meanwhile. One that
 * has died, or has failed and said so, is succeeded by the next caller that wants the chunk, who drops it. A mapper never comes
 * back to life, so no two own a chunk at once. The root's buckets have an owner too, and are never dropped: a successor goes on
 * linking them.
 */
final class BucketTable {
    /** These and a mapper's name have no flags, so the first word of a chunk reads as a bucket that is not ready. */
    private static final long IDLE = 0;

    private static final long ABANDONED = -1L << Links.FLAG_BITS;

    /** In a partition of so many entries, only one insertion or removal in {@link #PACE} works on a chunk. */
    private static final long PACED_COUNT = 1 << 14;

    private static final long PACE = 16;

    private final Memory memory;
    private final Root root;
    private final BucketGeometry geometry;
    private final Directory directory;

    BucketTable(Root root, Directory directory) {
        this.memory = root.memory;
        this.root = root;
        this.geometry = root.geometry;
        this.directory = directory;
    }

    /** Follows an insertion that made {@code count} entries. If it missed its own bucket, that one's chunk may be built now. */
    void afterInsertion(Cursor cursor, long keyHash, long count) {
        root.growFor(count);
        if (cursor.missedOwnBucket() && hasTurn(keyHash, count)) {
            provide(cursor, BucketGeometry.index(keyHash & -BucketGeometry.width(root.level())));
        }
    }

    /** Follows a removal that left {@code count} entries. It may drop a chunk of the first unused level, and never allocates. */
    void afterRemoval(Cursor cursor, long keyHash, long count) {
        // The directory is read first: once there is one, the level never falls below the root's last.
        int provided = directory.level();
        int level = root.shrinkFor(count);
        if (provided > level && hasTurn(keyHash, count)) {
            int first = geometry.slots(level);
            drop(cursor, first + (int) (count % (geometry.slots(level + 1) - first)), true, _ -> 0);
        }
    }

    /** Gives up all that the count does not call for, including what removals have left undone. */
    void shrink(Cursor cursor, Evacuation evacuation) {
        int level = root.shrinkFor(root.count());
        int provided = directory.level();
        if (provided > level) {
            // Downwards, as within a chunk: a seek looks back for a linked bucket, and so finds one close by.
            for (int slot = geometry.slots(provided) - 1; slot >= geometry.slots(root.level()); slot--) {
                cursor.guard.abortIfClosing();
                drop(cursor, slot, true, evacuation::allocate);
            }
            directory.truncate(cursor.guard, root.level(), evacuation::allocate);
        }
    }

    void relocate(Cursor cursor, Evacuation evacuation) {
        Guard guard = cursor.guard;
        for (int slot = geometry.slots(directory.level()) - 1; slot >= 0; slot--) {
            guard.abortIfClosing();
            long chunk = directory.protectChunk(guard, geometry.firstIndex(slot), 0);
            // The room comes first, so that a full heap does not lose its shortcuts.
            long fresh = chunk != 0 && evacuation.contains(chunk) ? newChunk(slot, evacuation::allocate) : 0;
            if (fresh != 0) {
                drop(cursor, slot, true, evacuation::allocate);
                build(cursor, slot, fresh, evacuation::allocate);
            }
        }
        directory.relocate(guard, evacuation::contains, evacuation::allocate);
    }

    /** A chunk takes as long as a few hundred operations, so those after a doubling or halving take turns. */
    private static boolean hasTurn(long keyHash, long count) {
        return count < PACED_COUNT || keyHash % PACE == 0;
    }

    private void provide(Cursor cursor, long index) {
        if (geometry.isInRoot(index)) {
            if (claim(root.ownerAddress(), true)) {
                linkAll(cursor, root.ownerAddress(), 0, 0, 1 << Math.min(root.level(), geometry.rootLevels()));
            }
            return;
        }
        IntToLongFunction allocator = bytes -> allocateIfRoom(cursor.guard, bytes);
        int slot = geometry.slot(index);
        long fresh = drop(cursor, slot, false, allocator) ? newChunk(slot, allocator) : 0;
        if (fresh != 0) {
            build(cursor, slot, fresh, allocator);
        }
    }

    private static long allocateIfRoom(Guard guard, int bytes) {
        try {
            return guard.allocate(bytes);
        } catch (OutOfGlobalMemoryException full) {
            return 0;
        }
    }

    /** Returns a chunk of unused buckets that the caller owns, or 0. */
    private long newChunk(int slot, IntToLongFunction allocator) {
        int bytes = geometry.words(slot) * Long.BYTES;
        long chunk = allocator.applyAsLong(bytes);
        if (chunk != 0) {
            memory.zero(chunk, bytes);
            memory.putLongPlain(chunk, ownName());
        }
        return chunk;
    }

    private void build(Cursor cursor, int slot, long fresh, IntToLongFunction allocator) {
        if (directory.attach(cursor.guard, slot, fresh, allocator)) {
            linkAll(cursor, fresh, fresh, geometry.firstIndex(slot), geometry.words(slot));
        } else {
            cursor.guard.free(fresh);
        }
    }

    /** Links the buckets of a chunk, or of the root if that is 0, and ends the caller's ownership. */
    private void linkAll(Cursor cursor, long ownerAddress, long chunk, long firstIndex, int words) {
        long outcome = ABANDONED;
        try {
            long first = chunk == 0 ? root.bucketAddress(0) : chunk;
            for (int word = 1; word < words; word++) {
                long index = firstIndex + word;
                link(
                        cursor,
                        first + (long) word * Long.BYTES,
                        BucketGeometry.position(index),
                        geometry.tag(index, chunk));
            }
            outcome = IDLE;
        } finally {
            memory.putLongRelease(ownerAddress, outcome);
        }
    }

    private void link(Cursor cursor, long address, long position, long tag) {
        while (!Links.isReady(memory.getLongVolatile(address))) {
            // If an earlier owner linked the bucket, passing it makes it ready.
            cursor.seekPosition(position);
            if (!Links.isReady(memory.getLongVolatile(address))) {
                cursor.insertBucket(address, Links.toBucket(position, tag));
            }
        }
    }

    /**
     * Drops a slot's chunk if it has no living owner, and tells whether the slot was left empty.
     *
     * @param evenIfIdle whether to drop a chunk that was built to the end
     */
    private boolean drop(Cursor cursor, int slot, boolean evenIfIdle, IntToLongFunction allocator) {
        Guard guard = cursor.guard;
        long firstIndex = geometry.firstIndex(slot);
        long chunk = directory.protectChunk(guard, firstIndex, 0);
        if (chunk == 0) {
            return true;
        }
        // The last owner may have detached the chunk before it died. If not, only the caller can now: it needs no
        // hazard.
        if (!directory.thaw(guard, allocator)
                || !claim(chunk, evenIfIdle)
                || directory.protectChunk(guard, firstIndex, 1) != chunk) {
            return false;
        }
        boolean detached = false;
        try {
            for (int word = geometry.words(slot) - 1; word > 0; word--) {
                unlink(cursor, chunk + (long) word * Long.BYTES, BucketGeometry.position(firstIndex + word));
            }
            detached = directory.detach(guard, slot, chunk, allocator);
        } finally {
            if (!detached) {
                memory.putLongRelease(chunk, ABANDONED);
            }
        }
        if (detached) {
            guard.retire(chunk);
        }
        return detached;
    }

    private void unlink(Cursor cursor, long address, long position) {
        if (Links.isLinking(memory.getLongVolatile(address))) {
            // It becomes ready if it is in the list. If not, its linker has gone, so it never will be.
            cursor.seekPosition(position);
        }
        long word = memory.getLongVolatile(address);
        if ((word & Links.READY) != 0) {
            memory.getAndBitwiseOrLong(address, Links.MARK);
            cursor.seekPosition(position);
        }
    }

    private boolean claim(long ownerAddress, boolean evenIfIdle) {
        long owner = memory.getLongVolatile(ownerAddress);
        boolean free = owner == IDLE ? evenIfIdle : owner == ABANDONED || !memory.isAlive(owner >>> Links.FLAG_BITS);
        return free && memory.compareAndSetLong(ownerAddress, owner, ownName());
    }

    private long ownName() {
        return memory.mapperId() << Links.FLAG_BITS;
    }
}
