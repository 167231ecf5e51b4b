package io.pgas.testing.steps;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Zone;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * The words of one heap, in an array that a model checker can see. Where a real heap could crash the JVM or miscount its
 * pages, this one throws {@link AssertionError}. Page 0 holds the event counts, and the pool zone starts at page 1.
 */
public final class ArrayHeap {
    private static final int PAGE_WORDS = PAGE_BYTES / Long.BYTES;

    final AtomicLongArray words;
    private final AtomicIntegerArray reserved;
    private final AtomicIntegerArray stray;
    private final AtomicLong reservedBytes = new AtomicLong();
    private volatile long limit = Long.MAX_VALUE;
    private volatile LongPredicate tearsSwapsAt = _ -> false;
    private volatile boolean refusesWrites;
    private volatile long unchangingAddress = -1;
    private volatile boolean isFileSystemFull;

    ArrayHeap(int pages) {
        this.words = new AtomicLongArray(pages * PAGE_WORDS);
        this.reserved = new AtomicIntegerArray(pages);
        this.stray = new AtomicIntegerArray(pages);
        reserve(0, 2 * PAGE_BYTES);
    }

    long limit() {
        return limit;
    }

    public long reservedBytes() {
        return reservedBytes.get();
    }

    /** Refuses, from now on, to reserve more than {@code bytes} in all. */
    public void limitTo(long bytes) {
        limit = bytes;
    }

    /** For negative controls: from now on, a CAS on a long is a read and then a write. */
    public void tearSwaps() {
        tearSwapsAt(_ -> true);
    }

    /** Does the same at some addresses only. */
    public void tearSwapsAt(LongPredicate addresses) {
        tearsSwapsAt = addresses;
    }

    /** From now on, peeking at a page that is not reserved throws as it does in a full tmpfs. */
    public void fillFileSystem() {
        isFileSystemFull = true;
    }

    /** Returns how many pages have been backed by a peek, and neither reserved nor dropped since. */
    public long strayPages() {
        return IntStream.range(0, stray.length()).map(stray::get).sum();
    }

    /** For negative controls: from now on, additions to the word at that address are lost. */
    public void loseAdditionsTo(long address) {
        unchangingAddress = address;
    }

    boolean losesAdditionsTo(long address) {
        return address == unchangingAddress;
    }

    /** From now on, a CAS fails the test. Nothing is written to a pool without one, since claiming a guard takes one. */
    public void refuseWrites() {
        refusesWrites = true;
    }

    boolean refusesWrites() {
        return refusesWrites;
    }

    boolean tearsSwapsAt(long address) {
        return tearsSwapsAt.test(address);
    }

    Zone poolZone() {
        return new Zone(PAGE_BYTES, (long) (reserved.length() - 1) * PAGE_BYTES);
    }

    /** Returns the index of the word that holds an address, which must be reserved and aligned. */
    int index(long address, int alignment) {
        if (address < 0
                || address / PAGE_BYTES >= reserved.length()
                || reserved.get((int) (address / PAGE_BYTES)) == 0) {
            throw new AssertionError("address " + address + " is in no reserved page");
        }
        if (address % alignment != 0) {
            throw new AssertionError("address " + address + " is not aligned to " + alignment);
        }
        return (int) (address / Long.BYTES);
    }

    /** Reads a word as a mapping does. A page that is not reserved reads as zero, and is stray from then on. */
    long peek(long address) {
        int page = (int) (address / PAGE_BYTES);
        if (reserved.get(page) == 0) {
            if (isFileSystemFull) {
                throw new InternalError("page " + page + " cannot be backed");
            }
            stray.set(page, 1);
        }
        return words.get((int) (address / Long.BYTES));
    }

    void dropStray(long address, long length) {
        for (long page = address / PAGE_BYTES; page < (address + length) / PAGE_BYTES; page++) {
            if (reserved.get((int) page) != 0) {
                throw new AssertionError("page " + page + " was dropped while it was reserved");
            }
            stray.set((int) page, 0);
        }
    }

    void reserve(long address, long length) {
        if (reservedBytes.addAndGet(length) > limit) {
            reservedBytes.addAndGet(-length);
            throw new OutOfGlobalMemoryException("the array heap is limited to " + limit + " bytes");
        }
        flip(address, length, 1);
    }

    void release(long address, long length) {
        for (long word = address; word < address + length; word += Long.BYTES) {
            words.setPlain((int) (word / Long.BYTES), 0);
        }
        flip(address, length, 0);
        reservedBytes.addAndGet(-length);
    }

    void discard(long address, long length) {
        for (long page = address; page < address + length; page += PAGE_BYTES) {
            if (reserved.get((int) (page / PAGE_BYTES)) != 0) {
                release(page, PAGE_BYTES);
            }
        }
    }

    private void flip(long address, long length, int state) {
        if ((address | length) % PAGE_BYTES != 0) {
            throw new AssertionError(length + " bytes at " + address + " are not whole pages");
        }
        for (long page = address / PAGE_BYTES; page < (address + length) / PAGE_BYTES; page++) {
            if (reserved.getAndSet((int) page, state) == state) {
                throw new AssertionError("page " + page + " was " + (state == 1 ? "reserved" : "released") + " twice");
            }
            stray.set((int) page, 0);
        }
    }
}
