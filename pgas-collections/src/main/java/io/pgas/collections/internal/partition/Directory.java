package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import java.util.function.IntToLongFunction;
import java.util.function.LongPredicate;

/**
 * The block that names a partition's chunks of buckets. It is replaced by a copy in order to grow, to shrink or to move.
 *
 * <pre>
 * in the root   the last level that it has slots for:8 | its address:56, or 0 while there is none
 * a slot        a chunk's address, or 0 | frozen:1
 * </pre>
 *
 * <p><b>Correctness.</b> A chunk is attached and detached by a CAS on a slot that is not frozen. Whoever replaces the block
 * freezes every slot, first to last, copies them, and swaps the copy in by a CAS on the root. A frozen slot never changes, so all
 * copies agree, and a slot that is not frozen belongs to the current block. Whoever finds a frozen slot in the way replaces the
 * block too, so one who stops or dies halfway holds up nobody, and leaks at most one block.
 *
 * <p>An <i>allocator</i> gives a block of so many bytes, or 0 if there is no room. Every method takes over {@link #HAZARD}.
 */
final class Directory {
    static final int HAZARD = 2;

    private static final long FROZEN = 1;
    private static final int LEVEL_SHIFT = 56;

    /** Is shown a block of so many words. */
    @FunctionalInterface
    interface BlockVisitor {
        void visit(long block, int words, boolean isChunk);
    }

    private final Memory memory;
    private final BucketGeometry geometry;
    private final long reference;

    Directory(Root root) {
        this.memory = root.memory;
        this.geometry = root.geometry;
        this.reference = root.directoryAddress();
    }

    /** Tells whether the directory that a root's word names has a slot for the bucket with that index. */
    static boolean covers(long directory, long index) {
        return index >>> level(directory) == 0;
    }

    static long slotAddress(long directory, int slot) {
        return block(directory) + (long) slot * Long.BYTES;
    }

    static long chunk(long slotWord) {
        return slotWord & ~FROZEN;
    }

    /** Returns the last level for which there are slots, or 0. */
    int level() {
        return level(memory.getLongVolatile(reference));
    }

    /** Returns the chunk for the bucket with that index, protected by {@code hazard}, or 0 if there is none. */
    long protectChunk(Guard guard, long index, int hazard) {
        while (true) {
            long directory = protect(guard);
            if (!covers(directory, index)) {
                return 0;
            }
            long address = slotAddress(directory, geometry.slot(index));
            long word = memory.getLongVolatile(address);
            if (chunk(word) != 0) {
                guard.protect(hazard, chunk(word));
            }
            if (memory.getLongVolatile(address) == word
                    && ((word & FROZEN) == 0 || memory.getLongVolatile(reference) == directory)) {
                return chunk(word);
            }
        }
    }

    /** Puts a chunk in an empty slot, and tells whether it did. */
    boolean attach(Guard guard, int slot, long chunk, IntToLongFunction allocator) {
        while (true) {
            long directory = protect(guard);
            if (slot < slots(directory)) {
                long found = memory.compareAndExchangeLong(slotAddress(directory, slot), 0, chunk);
                if (found != FROZEN) {
                    return found == 0;
                }
            }
            if (!replace(guard, directory, Math.max(level(directory), geometry.level(slot)), allocator)) {
                return false;
            }
        }
    }

    /** Empties the slot of a chunk that the caller owns, and tells whether it did. */
    boolean detach(Guard guard, int slot, long chunk, IntToLongFunction allocator) {
        while (true) {
            long directory = protect(guard);
            long found = memory.compareAndExchangeLong(slotAddress(directory, slot), chunk, 0);
            if (found == chunk) {
                return true;
            }
            Damage.require(chunk(found) == chunk, "a chunk of a map's buckets has two owners");
            if (!replace(guard, directory, level(directory), allocator)) {
                return false;
            }
        }
    }

    /** Finishes a replacement that somebody has begun, and returns false if there was no room to. */
    boolean thaw(Guard guard, IntToLongFunction allocator) {
        long directory = protect(guard);
        return directory == 0
                || (memory.getLongVolatile(block(directory)) & FROZEN) == 0
                || replace(guard, directory, level(directory), allocator);
    }

    /** Gives up the slots beyond a level, if they are empty. */
    void truncate(Guard guard, int level, IntToLongFunction allocator) {
        long directory = protect(guard);
        if (level(directory) > level && usedSlots(directory) <= geometry.slots(level)) {
            replace(guard, directory, level, allocator);
        }
    }

    /** Replaces the block if it is one of those that should move. */
    void relocate(Guard guard, LongPredicate shouldMove, IntToLongFunction allocator) {
        long directory = protect(guard);
        if (directory != 0 && shouldMove.test(block(directory))) {
            replace(guard, directory, level(directory), allocator);
        }
    }

    /** Names the directory's block and every chunk that is attached throughout the call. The chunks are not protected. */
    void forEachBlock(Guard guard, BlockVisitor visitor) {
        long directory = protect(guard);
        if (directory == 0) {
            return;
        }
        Damage.require(
                level(directory) > geometry.rootLevels() && level(directory) <= BucketGeometry.MAX_LEVEL,
                "a map's number of chunks is out of range");
        visitor.visit(block(directory), slots(directory), false);
        for (int slot = 0; slot < slots(directory); slot++) {
            long chunk = chunk(memory.getLongVolatile(slotAddress(directory, slot)));
            if (chunk != 0) {
                visitor.visit(chunk, geometry.words(slot), true);
            }
        }
    }

    private long protect(Guard guard) {
        long directory = memory.getLongVolatile(reference);
        while (directory != 0) {
            guard.protectAgain(HAZARD, block(directory));
            long again = memory.getLongVolatile(reference);
            if (again == directory) {
                break;
            }
            directory = again;
        }
        return directory;
    }

    /** Sees to it that a protected directory is no longer the current one, unless there is no room. */
    private boolean replace(Guard guard, long old, int level, IntToLongFunction allocator) {
        int slots = geometry.slots(level);
        long copy = slots == 0 ? 0 : allocator.applyAsLong(slots * Long.BYTES);
        if (slots != 0 && copy == 0) {
            return false;
        }
        if (copy != 0) {
            memory.zero(copy, (long) slots * Long.BYTES);
        }
        boolean fits = true;
        for (int slot = 0; slot < slots(old); slot++) {
            long chunk = chunk(memory.getAndBitwiseOrLong(slotAddress(old, slot), FROZEN));
            if (slot < slots) {
                memory.putLongPlain(slotAddress(copy, slot), chunk);
            } else {
                fits &= chunk == 0;
            }
        }
        if (fits && memory.compareAndSetLong(reference, old, copy == 0 ? 0 : (long) level << LEVEL_SHIFT | copy)) {
            if (old != 0) {
                guard.retire(block(old));
            }
            return true;
        }
        if (copy != 0) {
            guard.free(copy);
        }
        // A chunk that came just before the freeze needs its slot after all.
        return fits || replace(guard, old, level(old), allocator);
    }

    private int usedSlots(long directory) {
        int used = slots(directory);
        while (used > 0 && chunk(memory.getLongVolatile(slotAddress(directory, used - 1))) == 0) {
            used--;
        }
        return used;
    }

    private int slots(long directory) {
        return geometry.slots(level(directory));
    }

    private static int level(long directory) {
        return (int) (directory >>> LEVEL_SHIFT);
    }

    private static long block(long directory) {
        return directory & ((1L << LEVEL_SHIFT) - 1);
    }
}
