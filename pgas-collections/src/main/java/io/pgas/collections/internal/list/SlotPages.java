package io.pgas.collections.internal.list;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import java.util.function.BiConsumer;

/**
 * Where one rank's slots are stored: a small block for the first few, and pages under a directory of two tiers. Pages are
 * read without hazards, so one is freed only as {@link ListRelocator} describes.
 *
 * <pre>
 * a page's entry   0                                    it has never been made
 *                  its address
 *                  its address | 2                      closed: it counts as dropped, and is yet to be freed
 *                  its slots' next generation:62 | 01   dropped
 * </pre>
 */
final class SlotPages {
    static final int SLOTS = 1 << ListRoot.PAGE_BITS;

    private static final int MOST_PAGES = (1 << NodePointer.SLOT_BITS) / SLOTS;
    private static final long DROPPED = 1;
    private static final long CLOSED = 2;
    private static final int GENERATION_SHIFT = 2;

    private final Memory memory;
    private final long root;

    SlotPages(Memory memory, long root) {
        this.memory = memory;
        this.root = root;
    }

    /** Returns 0 if the slot has no page. */
    long addressOf(int slot) {
        long page = slot < ListRoot.FIRST_SLOTS_COUNT
                ? memory.getLongVolatile(root + ListRoot.FIRST_SLOTS)
                : entry(slot / SLOTS);
        return isOpen(page) ? wordIn(page, slot) : 0;
    }

    /** Tells whether a page has been made, whatever has become of it. */
    boolean wasMade(int number) {
        return entry(number) != 0;
    }

    boolean isPresent(int number) {
        return isOpen(entry(number));
    }

    boolean isClosed(int number) {
        return (entry(number) & CLOSED) != 0;
    }

    /** Makes the storage for a slot that has never been used. */
    void provide(Guard guard, int slot) {
        if (slot < ListRoot.FIRST_SLOTS_COUNT) {
            ensure(guard, root + ListRoot.FIRST_SLOTS, ListRoot.FIRST_SLOTS_BYTES);
        } else {
            long pages = ensure(guard, directoryEntry(slot / SLOTS), ListRoot.PAGE_BYTES);
            ensure(guard, wordIn(pages, slot / SLOTS), ListRoot.PAGE_BYTES);
        }
    }

    /** Names every block with its size. Pages are made in order. */
    void forEachBlock(BiConsumer<Long, Integer> action) {
        long firstSlots = memory.getLongVolatile(root + ListRoot.FIRST_SLOTS);
        if (firstSlots != 0) {
            action.accept(firstSlots, ListRoot.FIRST_SLOTS_BYTES);
        }
        for (int number = 0; number < MOST_PAGES; number++) {
            long pages = memory.getLongVolatile(directoryEntry(number));
            if (pages != 0 && number % SLOTS == 0) {
                action.accept(pages, ListRoot.PAGE_BYTES);
            }
            long page = entry(number);
            if (page == 0) {
                return;
            } else if ((page & DROPPED) == 0) {
                action.accept(page & ~CLOSED, ListRoot.PAGE_BYTES);
            }
        }
    }

    /** Hides a page, all of whose slots are free and the caller's alone. */
    void close(int number) {
        memory.getAndBitwiseOrLong(entryAddress(number), CLOSED);
    }

    /** Retires a closed page that nobody else can be reading, and keeps a generation that is beyond all its slots'. */
    void drop(Guard guard, int number) {
        long page = entry(number) - CLOSED;
        long latest = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            latest = Math.max(latest, ListRoot.generation(memory.getLongVolatile(wordIn(page, slot))));
        }
        memory.putLongVolatile(entryAddress(number), (latest + 1) << GENERATION_SHIFT | DROPPED);
        guard.retire(page);
        hintAtDropped(number);
    }

    /**
     * Makes a dropped page anew, and returns the next pointer of its first slot, for a rank of 0; or 0 if there is none. Its
     * slots are free, and the caller's alone.
     */
    long revive(Guard guard) {
        long hint = memory.getLongVolatile(root + ListRoot.FIRST_DROPPED);
        if (hint <= 0 || hint >= MOST_PAGES) {
            return 0;
        }
        long entry;
        for (int number = (int) hint; number < MOST_PAGES && (entry = entry(number)) != 0; number++) {
            long generation = entry >>> GENERATION_SHIFT;
            if ((entry & DROPPED) != 0
                    && generation <= NodePointer.LAST_GENERATION
                    && tryRevive(guard, number, entry, (int) generation)) {
                memory.compareAndSetLong(root + ListRoot.FIRST_DROPPED, hint, number + 1L);
                return NodePointer.of(0, number * SLOTS, (int) generation);
            }
        }
        memory.compareAndSetLong(root + ListRoot.FIRST_DROPPED, hint, 0);
        return 0;
    }

    /** Has the search for dropped pages begin no later than at this one, if it is one. */
    void hintIfDropped(int number) {
        if ((entry(number) & DROPPED) != 0) {
            hintAtDropped(number);
        }
    }

    private void hintAtDropped(int number) {
        long hint = memory.getLongVolatile(root + ListRoot.FIRST_DROPPED);
        if (hint == 0 || hint > number) {
            memory.compareAndSetLong(root + ListRoot.FIRST_DROPPED, hint, number);
        }
    }

    private boolean tryRevive(Guard guard, int number, long entry, int generation) {
        long page = guard.allocateImmovable(ListRoot.PAGE_BYTES);
        for (int slot = 0; slot < SLOTS; slot++) {
            memory.putLongPlain(wordIn(page, slot), ListRoot.freed(generation, ListRoot.NO_SLOT));
        }
        if (memory.compareAndSetLong(entryAddress(number), entry, page)) {
            return true;
        }
        guard.free(page);
        return false;
    }

    private long ensure(Guard guard, long entry, int bytes) {
        if (memory.getLongVolatile(entry) == 0) {
            long page = guard.allocateImmovable(bytes);
            memory.zero(page, bytes);
            if (!memory.compareAndSetLong(entry, 0, page)) {
                guard.free(page);
            }
        }
        return memory.getLongVolatile(entry);
    }

    private long entry(int number) {
        long pages = memory.getLongVolatile(directoryEntry(number));
        return pages == 0 ? 0 : memory.getLongVolatile(wordIn(pages, number));
    }

    private long entryAddress(int number) {
        return wordIn(memory.getLongVolatile(directoryEntry(number)), number);
    }

    private long directoryEntry(int number) {
        return root + ListRoot.DIRECTORY + (long) (number / SLOTS) * Long.BYTES;
    }

    private static boolean isOpen(long entry) {
        return entry != 0 && (entry & (DROPPED | CLOSED)) == 0;
    }

    private static long wordIn(long page, int index) {
        return page + (long) (index & (SLOTS - 1)) * Long.BYTES;
    }
}
