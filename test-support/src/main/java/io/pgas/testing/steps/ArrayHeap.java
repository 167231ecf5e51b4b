package io.pgas.testing.steps;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Zone;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The words of one heap, in an array that a model checker can see. Where a real heap could crash the JVM or miscount its
 * pages, this one throws {@link AssertionError}. Page 0 holds the event counts, and the pool zone starts at page 1.
 */
public final class ArrayHeap {
    private static final int PAGE_WORDS = PAGE_BYTES / Long.BYTES;

    final AtomicLongArray words;
    private final AtomicIntegerArray reserved;
    private final AtomicLong reservedBytes = new AtomicLong();
    private volatile long limit = Long.MAX_VALUE;
    private volatile boolean tearsSwaps;

    ArrayHeap(int pages) {
        this.words = new AtomicLongArray(pages * PAGE_WORDS);
        this.reserved = new AtomicIntegerArray(pages);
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
        tearsSwaps = true;
    }

    boolean tearsSwaps() {
        return tearsSwaps;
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
        }
    }
}
