package io.pgas.collections.internal.work;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Guard;
import java.util.function.LongConsumer;

/**
 * Holds every job from its first claim, or the start of its delay, to its acknowledgement, and finds one that is due without reading the others. It
 * is a tree of pages, numbered level by level, which submitters grow and a {@link JobsRelocator} shrinks. All zero is an empty page.
 *
 * <pre>
 *   0  zero         where a job has its link and order, so that no probe takes a page for a job
 *  16  3 x bounds   for each {@link Index}, two of the {@link Bounds}: for this page and all below it, and for this page alone
 *  64  dead letters the {@link DeadCounts}
 *  72  8 children   a page's address, or 0; the low bit is set while that page may be dropped
 * 136  32 slots     taken:  a job's address        vacant:  0, or the order of the last job here:63 | 1
 * </pre>
 *
 * <p>The root counts the table's pages, and how many of the last are <i>closing</i>: those take no new job, unless somebody needs
 * them and reopens them. More pages may be linked than are counted. They are empty, and whoever goes on to use one first
 * clears the low bit of its link, by which alone it can be dropped.
 *
 * <p>A vacant slot never has the same word twice, so a late helper cannot put a job back. Bounds are lowered from the page up to
 * the root, so the reviser of one that has been passed finds the lower ones lowered. Nothing is written when a lease is extended
 * or acknowledged: the bounds are then too early, which costs one search of that page.
 */
final class ClaimTable {
    static final int DEAD_COUNTS = 64;
    static final int FAN_OUT = 8;
    static final int PAGE_SLOTS = 32;

    private static final int BOUNDS = 16;
    private static final int CHILDREN = 72;
    private static final long DROPPABLE = 1;
    private static final long ONE_CLOSING = 1L << Integer.SIZE;
    private static final int SLOTS = CHILDREN + FAN_OUT * Long.BYTES;
    static final int PAGE_BYTES = SLOTS + PAGE_SLOTS * Long.BYTES;

    /** An eighth stays vacant, so that a few probes find a slot. */
    private static final int JOBS_PER_PAGE = 28;

    /** A prime above any table's size, so that stepping by it reaches every slot. */
    private static final long PROBE_STRIDE = (1L << 40) - 87;

    /** Its multiples spread evenly over any range, as fractions of 2^64. */
    private static final long GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15L;

    private static final int SCATTERED_PROBES = 256;

    /** Deeper than a tree that fills a heap. */
    private static final int MOST_LEVELS = 12;

    private static final String MISSING_PAGE = "a work queue's table of claims lacks a page";
    private static final String CYCLE = "a work queue's table of claims leads back into itself";

    private final Memory memory;
    private final Bounds bounds;
    private final long firstPage;
    private final long extraPages;
    private final long hasTransfers;

    ClaimTable(Memory memory, long root) {
        this.memory = memory;
        this.bounds = new Bounds(memory, root);
        this.firstPage = root + WorkRoot.FIRST_PAGE;
        this.extraPages = root + WorkRoot.EXTRA_PAGES;
        this.hasTransfers = root + WorkRoot.HAS_TRANSFERS;
    }

    /** Makes room for at least so many jobs, and returns for how many there is room. */
    long growTo(Guard guard, long jobs) {
        while (true) {
            long word = memory.getLongVolatile(extraPages);
            if (open(word) * JOBS_PER_PAGE >= jobs) {
                return open(word) * JOBS_PER_PAGE;
            }
            if (word >= ONE_CLOSING) {
                memory.compareAndSetLong(extraPages, word, word - ONE_CLOSING);
            } else if (keep(linkTo(pages(word))) != 0) {
                memory.compareAndSetLong(extraPages, word, word + 1);
            } else {
                long page = guard.allocateImmovable(PAGE_BYTES);
                memory.putLongVolatile(page + JobNode.ORDER, 0);
                memory.zero(page, PAGE_BYTES);
                for (int bound = BOUNDS; bound < DEAD_COUNTS; bound += Long.BYTES) {
                    memory.putLongPlain(page + bound, PartitionTime.NEVER);
                }
                if (!memory.compareAndSetLong(linkTo(pages(word)), 0, page)) {
                    guard.free(page);
                }
            }
        }
    }

    /** Returns how many pages hold so many jobs. */
    static long pagesFor(long jobs) {
        return Math.max(1, Math.ceilDiv(jobs, JOBS_PER_PAGE));
    }

    /** Returns how many pages must stay, at least {@code least}, for the jobs in slots and for a job that has chosen {@code slot}. */
    long pagesInUse(long least, long slot) {
        long fewest = Math.max(least, slot / PAGE_SLOTS + 1);
        for (long number = pages() - 1; number >= fewest; number--) {
            long page = page(number);
            for (int index = 0; index < PAGE_SLOTS; index++) {
                if (!isVacant(memory.getLongVolatile(slotAddress(page, index)))) {
                    return number + 1;
                }
            }
        }
        return fewest;
    }

    /** Has the pages from this number on take no new job, and tells whether it has. */
    boolean closeFrom(long number) {
        long word = memory.getLongVolatile(extraPages);
        return number < pages(word)
                && memory.compareAndSetLong(extraPages, word, (pages(word) - number) * ONE_CLOSING + pages(word) - 1);
    }

    /** Stops counting the pages from this number on, if those are still the closing ones. */
    void cutAt(long number) {
        long word = memory.getLongVolatile(extraPages);
        if (open(word) == number) {
            memory.compareAndSetLong(extraPages, word, number - 1);
        }
    }

    /** Tells whether a page is linked and not counted. */
    boolean hasSpare() {
        return memory.getLongVolatile(linkTo(pages())) != 0;
    }

    /** Lets the pages that are not counted be dropped, and returns the number after the last of them. */
    long markSpares() {
        for (long number = pages(); ; number++) {
            long link = linkTo(number);
            if (memory.getLongVolatile(link) == 0) {
                return number;
            }
            memory.getAndBitwiseOrLong(link, DROPPABLE);
        }
    }

    /** Retires the marked pages below that number, from the last on, until it meets one that is counted or kept. */
    void dropSpares(Guard guard, long end) {
        for (long number = end - 1, counted = pages(); number >= counted; number--) {
            long link = linkTo(number);
            long child = memory.getLongVolatile(link);
            if ((child & DROPPABLE) == 0 || !memory.compareAndSetLong(link, child, 0)) {
                return;
            }
            guard.retire(child - DROPPABLE);
        }
    }

    /** Returns the page at a link, which then is not dropped during this operation, or 0. */
    private long keep(long link) {
        long child = memory.getLongVolatile(link);
        return (child & DROPPABLE) == 0 ? child : memory.getAndBitwiseAndLong(link, ~DROPPABLE) & ~DROPPABLE;
    }

    /** Gives a slot to a protected job that was seen to be the first and is fixed, unless it has one, and returns the slot. */
    long seat(long job, long order) {
        long slot = slotOf(job);
        if (slot < 0) {
            long vacant = findVacant(order);
            long rival = memory.compareAndExchangeLong(job + JobNode.SLOT, 0, vacant + 1);
            slot = rival == 0 ? vacant : rival - 1;
            // Until this job has a slot nobody takes one, so a search cannot have missed the vacancies.
            Damage.require(slot >= 0, "a work queue's table of claims has no vacant slot");
        }
        long address = address(slot);
        long word = memory.getLongVolatile(address);
        if (isVacant(word) && memory.getLongVolatile(job + JobNode.STATE) == JobState.UNCLAIMED) {
            memory.compareAndSetLong(address, word, job);
        }
        return slot;
    }

    /** Empties the slot of a protected job. Does no harm if repeated, even after the slot's page has been dropped. */
    void vacate(long job) {
        long slot = slotOf(job);
        if (slot < slots()) {
            memory.compareAndSetLong(address(slot), job, memory.getLongPlain(job + JobNode.ORDER) << 1 | 1);
        }
    }

    long slotOf(long job) {
        return memory.getLongVolatile(job + JobNode.SLOT) - 1;
    }

    long slots() {
        return pages() * PAGE_SLOTS;
    }

    /** Returns the job in a slot, protected, or 0. The slot's number may be made up. */
    long protect(Guard guard, int hazard, long slot) {
        return slot < 0 || slot / PAGE_SLOTS >= pages() ? 0 : protectAt(guard, hazard, address(slot));
    }

    /** Returns the job at a place in a page, protected, or 0. */
    long protectIn(Guard guard, int hazard, long page, int place) {
        return protectAt(guard, hazard, slotAddress(page, place));
    }

    /** Makes sure that searches find the job in a slot from when its new state is due. */
    void announce(long slot, long state) {
        if (JobState.phase(state) <= JobState.WAITING) {
            announce(Index.JOBS, slot, JobState.deadline(state));
            return;
        }
        if (memory.getLongVolatile(hasTransfers) == 0) {
            memory.putLongVolatile(hasTransfers, 1);
        }
        for (Index index : Index.values()) {
            announce(index, slot, index.dueTime(state));
        }
    }

    /** Looks for a job that is due, and gives the result of a {@link TableSearch}. */
    long search(Guard guard, Index index, long now) {
        long bound = memory.getLongVolatile(treeBound(firstPage, index));
        return bound > now ? bound : new TableSearch(memory, this, bounds, guard, index, now).fromStart();
    }

    /** Does the same, as {@link TableSearch#after}. */
    long searchAfter(Guard guard, Index index, long now, long slot) {
        return new TableSearch(memory, this, bounds, guard, index, now).after(slot);
    }

    /** Tells whether {@link Index#TRANSFERS} has ever listed a job. A queue without a limit never has to search it. */
    boolean hasTransfers() {
        return memory.getLongVolatile(hasTransfers) != 0;
    }

    static long treeBound(long page, Index index) {
        return page + BOUNDS + 2L * Long.BYTES * index.number();
    }

    static long pageBound(long page, Index index) {
        return treeBound(page, index) + Long.BYTES;
    }

    /** Returns how many of a page's children are counted. */
    int childrenOf(long number) {
        return Math.clamp(pages() - (number * FAN_OUT + 1), 0, FAN_OUT);
    }

    long child(long page, int place) {
        return pageAt(childAddress(page, place));
    }

    /** Gives the address of each page that is a block, and of each job in a slot. */
    void forEachBlock(Guard guard, int hazard, LongConsumer pages, LongConsumer jobs) {
        // Protecting a job finishes its move, so that its copy is named.
        forEachBlockBelow(
                firstPage,
                pages,
                slot -> {
                    long job = protectAt(guard, hazard, slot);
                    if (job != 0) {
                        jobs.accept(job);
                    }
                },
                0);
    }

    /** Tells whether a job is in the slot that it names. */
    boolean holds(long job) {
        long slot = slotOf(job);
        return slot >= 0 && slot / PAGE_SLOTS < pages() && memory.getLongVolatile(address(slot)) == job;
    }

    /** Returns for how many jobs there is room, given that the tree was found to have so many pages. */
    long checkedRoom(long foundPages) {
        Damage.require(open(memory.getLongVolatile(extraPages)) > 0 && foundPages >= pages(), MISSING_PAGE);
        for (long number = 1; number < foundPages; number++) {
            page(number);
        }
        return pages() * JOBS_PER_PAGE;
    }

    private void forEachBlockBelow(long page, LongConsumer pages, LongConsumer slots, int level) {
        Damage.require(level < MOST_LEVELS, CYCLE);
        for (int index = 0; index < PAGE_SLOTS; index++) {
            slots.accept(slotAddress(page, index));
        }
        for (int index = 0; index < FAN_OUT; index++) {
            long child = keep(childAddress(page, index));
            if (child != 0) {
                pages.accept(child);
                forEachBlockBelow(child, pages, slots, level + 1);
            }
        }
    }

    private void announce(Index index, long slot, long due) {
        if (due != PartitionTime.NEVER) {
            long number = slot / PAGE_SLOTS;
            bounds.lower(pageBound(page(number), index), due);
            for (; number > 0; number = (number - 1) / FAN_OUT) {
                bounds.lower(treeBound(page(number), index), due);
            }
            bounds.lower(treeBound(firstPage, index), due);
        }
    }

    /** Finishes the move of the job in a slot, if it meets one. */
    private long protectAt(Guard guard, int hazard, long address) {
        while (true) {
            long word = memory.getLongVolatile(address);
            if (isVacant(word)) {
                return 0;
            }
            guard.protect(hazard, word);
            if (memory.getLongVolatile(address) == word) {
                long state = memory.getLongVolatile(word + JobNode.STATE);
                if (!JobState.isMoved(state)) {
                    return word;
                }
                Damage.require(JobState.copyOf(state) != word, "a job has been moved to where it was");
                if (memory.compareAndSetLong(address, word, JobState.copyOf(state))) {
                    guard.retire(word);
                }
            }
        }
    }

    /**
     * Probes a window that doubles each time, which keeps few claims in few pages however large the table is. Returns -1
     * once it has found every slot taken.
     */
    private long findVacant(long order) {
        while (true) {
            long word = memory.getLongVolatile(extraPages);
            long slot = findVacant(order, open(word) * PAGE_SLOTS);
            if (slot >= 0 || (word < ONE_CLOSING && memory.getLongVolatile(extraPages) == word)) {
                return slot;
            }
            memory.compareAndSetLong(extraPages, word, pages(word) - 1);
        }
    }

    private long findVacant(long order, long slots) {
        long position = order;
        for (long window = PAGE_SLOTS; window < slots; window *= 2, position += PROBE_STRIDE) {
            if (isVacantSlot(Math.floorMod(position, window))) {
                return Math.floorMod(position, window);
            }
        }
        // For some sizes the stride comes to a short step, which would walk through a long run of full pages.
        for (int probe = 0; slots > PAGE_SLOTS && probe < SCATTERED_PROBES; probe++) {
            long slot = Math.unsignedMultiplyHigh((order * PROBE_STRIDE + probe) * GOLDEN_RATIO, slots);
            if (isVacantSlot(slot)) {
                return slot;
            }
        }
        for (long probes = 0, slot = Math.floorMod(position, slots); probes < slots; probes++) {
            if (isVacantSlot(slot)) {
                return slot;
            }
            slot = (slot + PROBE_STRIDE) % slots;
        }
        return -1;
    }

    private boolean isVacantSlot(long slot) {
        return isVacant(memory.getLongVolatile(address(slot)));
    }

    long pages() {
        return pages(memory.getLongVolatile(extraPages));
    }

    private static long pages(long word) {
        return 1 + (word & (ONE_CLOSING - 1));
    }

    private static long open(long word) {
        return pages(word) - (word >>> Integer.SIZE);
    }

    long page(long number) {
        return number == 0 ? firstPage : pageAt(linkTo(number));
    }

    private long pageAt(long link) {
        long page = memory.getLongVolatile(link) & ~DROPPABLE;
        Damage.require(page != 0, MISSING_PAGE);
        return page;
    }

    private long linkTo(long number) {
        return childAddress(page((number - 1) / FAN_OUT), (number - 1) % FAN_OUT);
    }

    private long address(long slot) {
        return slotAddress(page(slot / PAGE_SLOTS), slot % PAGE_SLOTS);
    }

    private static long childAddress(long page, long index) {
        return page + CHILDREN + index * Long.BYTES;
    }

    private static long slotAddress(long page, long index) {
        return page + SLOTS + index * Long.BYTES;
    }

    private static boolean isVacant(long word) {
        return word == 0 || (word & 1) != 0;
    }
}
