package io.pgas.replication.internal.copy;

import java.util.Arrays;

/** A table of private copies of an image's lines. They are numbered from 0 in the order of their adding. */
final class Lines {
    static final int BYTES = 64;

    private static final int FIRST_CAPACITY = 64;
    private static final int KEPT_CAPACITY = 4096;

    /** The lines' contents, by number. Adding a line may replace the array. */
    byte[] bytes = new byte[FIRST_CAPACITY * BYTES];

    private long[] addresses = new long[FIRST_CAPACITY];

    /** The index of the entry that last wrote each. */
    private long[] writers = new long[FIRST_CAPACITY];

    /** Open addressing: one more than a line's number, or 0. */
    private int[] table = new int[2 * FIRST_CAPACITY];

    private int count;

    /** The line that was last found, which the next access often wants again. */
    private int recent;

    int count() {
        return count;
    }

    long address(int line) {
        return addresses[line];
    }

    long writer(int line) {
        return writers[line];
    }

    void setWriter(int line, long index) {
        writers[line] = index;
    }

    /** Returns the number of the line that holds an address, or -1. */
    int find(long address) {
        long start = address & -BYTES;
        if (recent < count && addresses[recent] == start) {
            return recent;
        }
        for (int slot = slotOf(start); ; slot = (slot + 1) & (table.length - 1)) {
            int line = table[slot] - 1;
            if (line < 0 || addresses[line] == start) {
                recent = Math.max(line, 0);
                return line;
            }
        }
    }

    /** Adds a line that is absent, with any contents, and returns its number. */
    int add(long start) {
        if (count == addresses.length) {
            resize(2 * count);
        }
        addresses[count] = start;
        insert(count);
        return count++;
    }

    /** Removes the lines from this number on. */
    void truncate(int kept) {
        // Later lines were inserted later, so no search for an earlier one passes their slots.
        for (; count > kept; count--) {
            int slot = slotOf(addresses[count - 1]);
            while (table[slot] != count) {
                slot = (slot + 1) & (table.length - 1);
            }
            table[slot] = 0;
        }
    }

    /** Removes the lines that no entry after {@code index} has written. The rest get new numbers. */
    void removeThrough(long index) {
        int all = count;
        truncate(0);
        for (int line = 0; line < all; line++) {
            if (writers[line] > index) {
                int kept = add(addresses[line]);
                writers[kept] = writers[line];
                System.arraycopy(bytes, line * BYTES, bytes, kept * BYTES, BYTES);
            }
        }
        if (addresses.length > KEPT_CAPACITY && count <= KEPT_CAPACITY / 2) {
            resize(KEPT_CAPACITY);
        }
    }

    /** Allocates first, so that running out of memory changes nothing. */
    private void resize(int capacity) {
        byte[] newBytes = Arrays.copyOf(bytes, capacity * BYTES);
        long[] newAddresses = Arrays.copyOf(addresses, capacity);
        long[] newWriters = Arrays.copyOf(writers, capacity);
        table = new int[2 * capacity];
        bytes = newBytes;
        addresses = newAddresses;
        writers = newWriters;
        for (int line = 0; line < count; line++) {
            insert(line);
        }
    }

    private void insert(int line) {
        int slot = slotOf(addresses[line]);
        while (table[slot] != 0) {
            slot = (slot + 1) & (table.length - 1);
        }
        table[slot] = line + 1;
    }

    private int slotOf(long start) {
        return (int) ((start * 0x9E3779B97F4A7C15L) >>> Integer.SIZE) & (table.length - 1);
    }
}
