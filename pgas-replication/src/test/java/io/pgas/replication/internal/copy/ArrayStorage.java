package io.pgas.replication.internal.copy;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.wire.Wire;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A copy's storage in arrays, which refuses any access to a page that is not reserved. */
public final class ArrayStorage implements Storage {
    /** A page was touched that is not reserved. Only a reader that is about to find its read void may do that. */
    public static final class Hole extends AssertionError {
        Hole(long address) {
            super("the page of " + address + " is not reserved");
        }
    }

    private final NavigableMap<Long, byte[]> pages = new TreeMap<>();

    /** Runs before each change, and between the halves of a long one. */
    public Runnable beforeChange = () -> {};

    public int mostPages = Integer.MAX_VALUE;

    public ArrayStorage snapshot() {
        ArrayStorage snapshot = new ArrayStorage();
        pages.forEach((address, bytes) -> snapshot.pages.put(address, bytes.clone()));
        return snapshot;
    }

    public int pageCount() {
        return pages.size();
    }

    /** Returns the words of a range that are not zero. */
    public NavigableMap<Long, Long> words(long start, long end) {
        NavigableMap<Long, Long> words = new TreeMap<>();
        pages.subMap(start, end).forEach((address, bytes) -> {
            for (int offset = 0; offset < PAGE_BYTES; offset += Long.BYTES) {
                long word = Wire.wrap(bytes).getLong(offset);
                if (word != 0) {
                    words.put(address + offset, word);
                }
            }
        });
        return words;
    }

    @Override
    public long getLong(long address) {
        return Wire.wrap(page(address)).getLong(offset(address));
    }

    @Override
    public void putLong(long address, long value) {
        beforeChange.run();
        Wire.wrap(page(address)).putLong(offset(address), value);
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        for (int done = 0, part; done < length; done += part) {
            part = Math.min(length - done, PAGE_BYTES - offset(address + done));
            System.arraycopy(page(address + done), offset(address + done), into, offset + done, part);
        }
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        for (int done = 0, part; done < length; done += part) {
            beforeChange.run();
            part = Math.min(Math.min(length - done, length / 2 + 1), PAGE_BYTES - offset(address + done));
            System.arraycopy(from, offset + done, page(address + done), offset(address + done), part);
        }
    }

    @Override
    public void reserve(long address, long length) {
        beforeChange.run();
        if (pages.size() - pages.subMap(address, address + length).size() + length / PAGE_BYTES > mostPages) {
            throw new OutOfGlobalMemoryException("the storage is full");
        }
        for (long page = address; page < address + length; page += PAGE_BYTES) {
            pages.computeIfAbsent(page, _ -> new byte[PAGE_BYTES]);
        }
    }

    @Override
    public void release(long address, long length) {
        beforeChange.run();
        pages.subMap(address, address + length).clear();
    }

    @Override
    public Zone nextReserved(long address, int mostBytes) {
        Long start = pages.ceilingKey(address);
        if (start == null) {
            return null;
        }
        long end = start;
        while (end - start < mostBytes && pages.containsKey(end)) {
            end += PAGE_BYTES;
        }
        return new Zone(start, end - start);
    }

    private byte[] page(long address) {
        byte[] page = pages.get(address & -PAGE_BYTES);
        if (page == null) {
            throw new Hole(address);
        }
        return page;
    }

    private static int offset(long address) {
        return (int) (address & (PAGE_BYTES - 1));
    }
}
