package io.pgas.internal.pool;

/**
 * The stored form of a {@link Guard}. All zero is an idle, empty record.
 *
 * <pre>
 *   0  claim      mapper:38 | pin:26, or 0 when idle. A pin is a pool's cell plus one, or 0.
 *   8  side pin   a second pool, while one of its blocks is being freed
 *  16  4 hazards  addresses, which count only while the record is claimed
 *  48  nonzero if a hand-over may be waiting
 *  64  4 hand-overs, one for each hazard: an entry, or 0
 *  96  how many entries are retired
 * 104  how many entries are reusable
 * 112  25 retired entries: unlinked, but perhaps still protected
 * 312  25 reusable entries: seen to be unprotected
 *
 * entry   the serial of the block's pool:28 | the block's address / 16:36
 * </pre>
 */
final class GuardRecord {
    static final int CLAIM = 0;
    static final int SIDE_PIN = 8;
    static final int HANDED_OVER = 48;
    static final int RETIRED_COUNT = 96;
    static final int REUSABLE_COUNT = 104;
    static final int BYTES = 512;
    static final int MOST_ENTRIES = 25;

    private static final int HAZARDS = 16;
    private static final int HAND_OVERS = 64;
    private static final int RETIRED = 112;
    private static final int REUSABLE = 312;

    private static final int PIN_BITS = CellState.CELL_BITS;
    private static final int SERIAL_SHIFT = Long.SIZE - CellState.SERIAL_BITS;

    private GuardRecord() {}

    static long hazard(long record, int slot) {
        return record + HAZARDS + (long) slot * Long.BYTES;
    }

    static long handOver(long record, int slot) {
        return record + HAND_OVERS + (long) slot * Long.BYTES;
    }

    static long retired(long record, long index) {
        return record + RETIRED + index * Long.BYTES;
    }

    static long reusable(long record, long index) {
        return record + REUSABLE + index * Long.BYTES;
    }

    static int pin(int poolCell) {
        return poolCell + 1;
    }

    static long claim(long mapper, int pin) {
        return mapper << PIN_BITS | pin;
    }

    static long mapperOf(long claim) {
        return claim >>> PIN_BITS;
    }

    static int pinOf(long claim) {
        return (int) claim & ((1 << PIN_BITS) - 1);
    }

    static long entry(int serial, long block) {
        return (long) serial << SERIAL_SHIFT | block / Pool.BLOCK_ALIGNMENT;
    }

    static int serialOf(long entry) {
        return (int) (entry >>> SERIAL_SHIFT);
    }

    static long blockOf(long entry) {
        return (entry & ((1L << SERIAL_SHIFT) - 1)) * Pool.BLOCK_ALIGNMENT;
    }
}
