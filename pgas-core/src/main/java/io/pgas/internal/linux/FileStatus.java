package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;

/**
 * What the kernel knows of a file and no copy can reproduce. The JDK's attributes will not do: where a file system keeps no time of
 * birth, they give the time of the last write instead.
 *
 * @param fileSystem the same for all files of one file system or snapshot, however often that is mounted
 * @param birthNanos tells a file from an earlier one that had its inode's number; 0 if the file system keeps none
 * @param changeNanos when the file was last written or had its attributes changed
 */
public record FileStatus(long fileSystem, long inode, long birthNanos, long changeNanos) {
    private static final int STATX_CTIME = 0x80;
    private static final int STATX_INO = 0x100;
    private static final int STATX_BTIME = 0x800;

    static final int STATX_MASK = STATX_CTIME | STATX_INO | STATX_BTIME;
    static final int STATX_BYTES = 256;

    private static final int INODE = 32;
    private static final int BIRTH = 80;
    private static final int CHANGE = 96;
    private static final int DEVICE = 136;
    private static final int FILE_SYSTEM_ID = 56;

    /** Reads a {@code struct statx} and a {@code struct statfs}. */
    static FileStatus of(MemorySegment statx, MemorySegment statfs) {
        // Overlays and btrfs are given a device of major number 0 anew at each mount. A real device is the better
        // name, since a snapshot of one carries the id of its file system along.
        long id = statfs.get(JAVA_LONG, FILE_SYSTEM_ID);
        boolean isNamedById = statx.get(JAVA_INT, DEVICE) == 0 && id != 0;
        boolean hasBirth = (statx.get(JAVA_INT, 0) & STATX_BTIME) != 0;
        return new FileStatus(
                isNamedById ? id : statx.get(JAVA_LONG, DEVICE),
                statx.get(JAVA_LONG, INODE),
                hasBirth ? nanos(statx, BIRTH) : 0,
                nanos(statx, CHANGE));
    }

    private static long nanos(MemorySegment statx, int offset) {
        return TimeUnit.SECONDS.toNanos(statx.get(JAVA_LONG, offset)) + statx.get(JAVA_INT, offset + Long.BYTES);
    }
}
