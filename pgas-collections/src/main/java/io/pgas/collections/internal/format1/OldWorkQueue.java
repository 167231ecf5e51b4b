package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.work.WorkContents;
import io.pgas.internal.memory.Damage;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Reads a work queue's partition of format 1. A job that has been claimed is in the table, and any other in the queue.
 *
 * <pre>
 * root     0  the sentinel: a link and an order    16  the clock's offset    24  the latest time    32  the table's pages, less one
 *        128  the head, which is before the queue's first job    256  the last job or the one before it; either is 0 for the sentinel
 *        384  acknowledged: count:63 | 0, or a job that is being counted:63 | 1         512  the table's first page
 * page    16  8 children, in a tree that is numbered level by level    80  32 slots: a job's address, or 0 or odd if vacant
 * job      0  link    8  order    16  state    24  its slot plus one    32  the count before its acknowledgement
 *         48  a recent attempt    56  length:4    60  the job
 *
 * state   0 if never claimed; or deadline:42 | attempt modulo 2^22 - 1:22. The deadline is 0 if released, all ones if acknowledged.
 * </pre>
 */
final class OldWorkQueue {
    private static final int CLOCK_OFFSET = 16;
    private static final int LATEST_TIME = 24;
    private static final int EXTRA_PAGES = 32;
    private static final int HEAD = 128;
    private static final int TAIL = 256;
    private static final int ACKNOWLEDGED = 384;
    private static final int FIRST_PAGE = 512;
    private static final int CHILDREN = 16;
    private static final int FAN_OUT = 8;
    private static final int SLOTS = 80;
    private static final int PAGE_SLOTS = 32;
    private static final int ORDER = 8;
    private static final int STATE = 16;
    private static final int SLOT = 24;
    private static final int COUNT_BEFORE = 32;
    private static final int RECENT_ATTEMPT = 48;
    private static final int LENGTH = 56;
    private static final int BYTES = 60;
    private static final int ATTEMPT_BITS = 22;
    private static final long ATTEMPTS_A_LAP = (1 << ATTEMPT_BITS) - 1;
    private static final long DONE = (1L << 42) - 1;

    private final OldPart part;
    private final OldPools pools;
    private final OldPools.Blocks blocks;
    private final long root;
    private final Consumer<Item> sink;

    /** The jobs that have been met, and that the count of acknowledgements does not include. */
    private long uncounted;

    private OldWorkQueue(OldPart part, Consumer<Item> sink) {
        this.part = part;
        this.pools = part.pools();
        this.blocks = pools.noBlocks(part.token());
        this.root = pools.root(part.token());
        this.sink = sink;
    }

    static void read(OldPart part, Consumer<Item> sink) {
        new OldWorkQueue(part, sink).read();
    }

    private void read() {
        long latest = part.rootWord(LATEST_TIME);
        Damage.require(latest >= 0 && latest < DONE, "its clock is out of range");
        sink.accept(WorkContents.clock(part.rootWord(CLOCK_OFFSET), latest));
        long word = part.rootWord(ACKNOWLEDGED);
        long beingCounted = (word & 1) == 0 ? 0 : checked(word >>> 1);
        long acknowledged = beingCounted == 0 ? word >>> 1 : pools.word(beingCounted + COUNT_BEFORE) + 1;
        long pages = checkPages();
        forEachClaimed(pages, job -> {
            uncounted += job == beingCounted ? 0 : 1;
            if (deadline(job) != 0 && deadline(job) != DONE) {
                Damage.require(attempts(job) > 0, "a job is leased that was never claimed");
                sink.accept(WorkContents.leasedJob(bytes(job), attempts(job), deadline(job)));
            }
        });
        forEachClaimed(pages, job -> {
            if (deadline(job) == 0) {
                sink.accept(WorkContents.job(bytes(job), attempts(job)));
            }
        });
        long submitted = readQueue();
        Damage.require(uncounted == submitted - acknowledged, "its counts do not fit its jobs");
    }

    /** Returns the order of the last job. */
    private long readQueue() {
        long job = part.rootWord(HEAD) == 0 ? root : checked(part.rootWord(HEAD));
        long before = job;
        for (long next; (next = pools.word(job)) != 0; before = job, job = next) {
            Damage.require(
                    pools.word(checked(next) + ORDER) == pools.word(job + ORDER) + 1,
                    "a job is missing from its queue");
            if (pools.word(next + STATE) == 0) {
                sink.accept(WorkContents.job(bytes(next), 0));
                uncounted++;
            }
        }
        long tail = part.rootWord(TAIL) == 0 ? root : part.rootWord(TAIL);
        Damage.require(tail == job || tail == before, "its links do not lead to its tail");
        return pools.word(job + ORDER);
    }

    private long checkPages() {
        long pages = 1 + part.rootWord(EXTRA_PAGES);
        Damage.require(pages > 0, "a work queue's table of claims lacks a page");
        for (long number = 1; number < pages; number++) {
            blocks.add(page(number), SLOTS + PAGE_SLOTS * Long.BYTES);
        }
        return pages;
    }

    private void forEachClaimed(long pages, LongConsumer action) {
        for (long number = 0; number < pages; number++) {
            long slots = page(number) + SLOTS;
            for (int index = 0; index < PAGE_SLOTS; index++) {
                long job = pools.word(slots + (long) index * Long.BYTES);
                if (job != 0 && (job & 1) == 0) {
                    Damage.require(
                            pools.word(checked(job) + SLOT) - 1 == number * PAGE_SLOTS + index,
                            "a job is in a slot that is not its own");
                    if (pools.word(job + STATE) != 0) {
                        action.accept(job);
                    }
                }
            }
        }
    }

    private long page(long number) {
        return number == 0
                ? root + FIRST_PAGE
                : pools.word(page((number - 1) / FAN_OUT) + CHILDREN + (number - 1) % FAN_OUT * Long.BYTES);
    }

    private long checked(long job) {
        blocks.require(job, BYTES);
        blocks.require(job, BYTES + length(job));
        return job;
    }

    private long deadline(long job) {
        return pools.word(job + STATE) >>> ATTEMPT_BITS;
    }

    private long attempts(long job) {
        long recent = pools.word(job + RECENT_ATTEMPT);
        Damage.require(recent >>> 60 == 0, "a job's attempt is out of range");
        return recent + Math.floorMod((pools.word(job + STATE) & ATTEMPTS_A_LAP) - recent, ATTEMPTS_A_LAP);
    }

    private byte[] bytes(long job) {
        return pools.bytes(job + BYTES, length(job));
    }

    private int length(long job) {
        return OldPools.length(pools.word(job + LENGTH) & 0xFFFF_FFFFL);
    }
}
