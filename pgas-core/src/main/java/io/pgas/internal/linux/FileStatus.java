package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;

/**
 * What the kernel knows of a file and no copy can reproduce. The JDK's attributes will not do: where a file system keeps no time of
 * birth, they give the time of the last write instead.
 *
 * @param birthNanos tells a file from an earlier one that had its inode's number; 0 if the file system keeps none
 * @param changeNanos when the file was last written or had its attributes changed
 */
public record FileStatus(long device, long inode, long birthNanos, long changeNanos) {
    private static final int STATX_CTIME = 0x80;
    private static final int STATX_INO = 0x100;
    private static final int STATX_BTIME = 0x800;

    static final int STATX_MASK = STATX_CTIME | STATX_INO | STATX_BTIME;
    static final int STATX_BYTES = 256;

    private static final int INODE = 32;
    private static final int BIRTH = 80;
    private static final int CHANGE = 96;
    private static final int DEVICE = 136;

    /** Reads a {@code struct statx}. */
    static FileStatus of(MemorySegment statx) {
        boolean hasBirth = (statx.get(JAVA_INT, 0) & STATX_BTIME) != 0;
        return new FileStatus(
                statx.get(JAVA_LONG, DEVICE),
                statx.get(JAVA_LONG, INODE),
                hasBirth ? nanos(statx, BIRTH) : 0,
                nanos(statx, CHANGE));
    }

    private static long nanos(MemorySegment statx, int offset) {
        return TimeUnit.SECONDS.toNanos(statx.get(JAVA_LONG, offset)) + statx.get(JAVA_INT, offset + Long.BYTES);
    }
}
