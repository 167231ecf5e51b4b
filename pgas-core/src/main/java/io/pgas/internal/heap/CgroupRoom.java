package io.pgas.internal.heap;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.linux.MemoryCgroup;
import io.pgas.internal.linux.MemoryCgroup.Usage;
import io.pgas.internal.linux.Mounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Keeps heaps in memory within the cgroups of the process that reserves their pages, which the kernel would otherwise
 * enforce by killing. It goes by what each group holds now, so any number of ranks and clients can share one.
 */
public final class CgroupRoom {
    private static final long MIB = 1 << 20;

    /** What a JVM takes beside its Java heap: code, classes, threads and buffers. The collector adds a twentieth. */
    private static final long JVM_OVERHEAD = 96 * MIB;

    /** Stays free beyond all that is in use, for new peers' logs, page tables and what other processes reserve meanwhile. */
    private static final long MARGIN = 32 * MIB;

    /** Looking costs as much as reserving a few hundred KiB, so one look grants up to this much more. */
    private static final long MOST_CREDIT = 4 * MIB;

    private static final long CREDIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Mounts mounts;
    private final List<MemoryCgroup> groups;
    private final long jvmBytes;
    private final LongSupplier sharedJavaHeap;
    private final int[] jvms;
    private long credit;
    private long countedAt = System.nanoTime() - CREDIT_NANOS;

    /** Finds the groups that limit heaps under {@code path}. None does on a disk, whose cache the kernel can drop. */
    public CgroupRoom(Mounts mounts, Path path, long javaHeapBytes, LongSupplier committedJavaHeap) throws IOException {
        this.mounts = mounts;
        this.groups = Mounts.isMemory(mounts.typeAt(path)) ? MemoryCgroup.limiting(mounts) : List.of();
        this.jvmBytes = javaHeapBytes + javaHeapBytes / 20 + JVM_OVERHEAD;
        this.sharedJavaHeap = !groups.isEmpty() && MemoryCgroup.isJavaHeapShared(mounts) ? committedJavaHeap : () -> 0;
        this.jvms = new int[groups.size()];
    }

    public static CgroupRoom ofThisProcess(Path path) throws IOException {
        Runtime runtime = Runtime.getRuntime();
        return new CgroupRoom(Mounts.ofThisProcess(), path, runtime.maxMemory(), runtime::totalMemory);
    }

    /** Returns the most that a heap could hold if this JVM were alone in its groups, or else {@code atMost}. */
    public long limit(long atMost) throws IOException {
        long limit = atMost;
        for (MemoryCgroup group : groups) {
            long groupLimit = group.usage().limit();
            limit = Math.min(limit, Math.max(MIB, (groupLimit - keptForJvms(groupLimit, 1)) & -MIB));
        }
        return limit;
    }

    /**
     * Lets so many bytes be reserved.
     *
     * @param sparesJvms whether to leave room for the JVMs to grow, and not only for what they have now
     * @throws OutOfGlobalMemoryException if a group has no room
     */
    public synchronized void admit(long bytes, boolean sparesJvms) throws IOException {
        if (groups.isEmpty()) {
            return;
        }
        if (System.nanoTime() - countedAt >= CREDIT_NANOS) {
            countedAt = System.nanoTime();
            credit = 0;
            Arrays.fill(jvms, 0);
        }
        if (bytes <= credit) {
            credit -= bytes;
            return;
        }
        long least = Long.MAX_VALUE;
        for (int level = 0; level < groups.size(); level++) {
            least = Math.min(least, roomAfter(bytes, level, sparesJvms));
        }
        credit = Math.min(MOST_CREDIT, least / 64);
    }

    /** Returns how much {@link #admit} would let be reserved now, which is negative if a group is short already. */
    public synchronized long room(boolean sparesJvms) throws IOException {
        Arrays.fill(jvms, 0);
        long least = Long.MAX_VALUE;
        for (int level = 0; level < groups.size(); level++) {
            Usage usage = groups.get(level).usage();
            long free = usage.limit() - usage.shared();
            // As if it were all taken, since the other JVMs are counted only then.
            least = Math.min(least, free - keptForProcesses(usage, 0, level, sparesJvms));
        }
        return least;
    }

    private long roomAfter(long bytes, int level, boolean sparesJvms) throws IOException {
        MemoryCgroup group = groups.get(level);
        Usage usage = group.usage();
        long free = usage.limit() - usage.shared() - bytes;
        long kept = keptForProcesses(usage, free, level, sparesJvms);
        if (free < kept) {
            throw new OutOfGlobalMemoryException("cannot reserve " + bytes + " bytes: the memory cgroup "
                    + group.directory() + " allows " + usage.limit() + ", of which shared memory has " + usage.shared()
                    + " and " + kept + " are kept for the processes; free some memory, raise the container's or the"
                    + " job's limit" + (sparesJvms ? ", lower -Xmx, or set PGAS_HEAP_LIMIT" : ""));
        }
        return free - kept;
    }

    private long keptForProcesses(Usage usage, long free, int level, boolean sparesJvms) throws IOException {
        long kept = usage.other() + Math.min(MARGIN, usage.limit() / 8) + usage.limit() / 64;
        if (sparesJvms) {
            // Counting reads a file for each process, and matters only once the heaps have half of the group.
            if (jvms[level] == 0 && free < usage.limit() / 2) {
                jvms[level] = groups.get(level).countJvms(mounts);
            }
            // A Java heap that is among the shared memory has already been taken from what is free.
            long taken = Math.max(1, jvms[level]) * sharedJavaHeap.getAsLong();
            kept = Math.max(kept, keptForJvms(usage.limit(), jvms[level]) - taken);
        }
        return kept;
    }

    /** Takes the others to be like this one. Left to their defaults, four JVMs would claim it all, and seldom use it. */
    private long keptForJvms(long limit, int count) {
        return Math.max(Math.min(jvmBytes, limit - limit / 8), Math.min(count * jvmBytes, limit / 2));
    }
}
