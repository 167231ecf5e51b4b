package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import java.lang.invoke.VarHandle;

/**
 * Reads a pool without a guard. A reader {@linkplain #begin begins}, {@linkplain #peek peeks} at a block, and has that
 * {@linkplain #confirm confirmed} before it relies on what it saw or peeks at another. Only an {@link InternalError} or an exception
 * of a closed or damaged heap can come out, and the reader must catch both.
 *
 * <p><b>Correctness.</b> This is a sequence lock on the pool's {@linkplain Pool#versionAddress reuse version}, which rises after
 * a block is unlinked or its pool destroyed and before the block is reused. It never comes back, so there is no ABA. While it
 * stays, each block that was linked at any time since the beginning still holds what it held.
 *
 * <p>A reader that pauses just before a peek can meet what has become of the block since. The confirmation then fails.
 *
 * <ul>
 *   <li>Reused memory gives bytes that mean nothing, and are not used.
 *   <li>A released page reads as zero, and the read backs it again. A failed confirmation gives it back.
 *   <li>If the file system has no page to back it with, the JVM skips the read and throws {@link InternalError} some time later.
 *       A failed confirmation makes it do so at once.
 *   <li>A heap that this process has closed is refused by the JDK, which waits for accesses under way before it is unmapped.
 * </ul>
 */
final class OptimisticView {
    /** No version has this value. */
    static final long GONE = -1;

    private static final int CACHE_LINE = 64;

    private final Pool pool;
    private final Memory memory;
    private final long versionAddress;

    OptimisticView(Pool pool) {
        this.pool = pool;
        this.memory = pool.unguardedMemory();
        this.versionAddress = pool.versionAddress();
    }

    /** Returns the version, or {@link #GONE} if the pool has been destroyed. */
    long begin() {
        long version = memory.getLongVolatile(versionAddress);
        return pool.isLive() ? version : GONE;
    }

    long peek(long address) {
        try {
            return memory.peekLong(address);
        } catch (IllegalStateException closed) {
            // The confirmation has to run, for the sake of the peek before this one.
            return GONE;
        }
    }

    /** Peeks so many cache lines further on, or else at the last word of the same page. */
    long peekAhead(long address, int lines) {
        return peek(Math.min(address + (long) lines * CACHE_LINE, address | (Memory.PAGE_BYTES - Long.BYTES)));
    }

    /** Tells whether all that has been read is sound, given the range that holds the peeks since the last confirmation. */
    boolean confirm(long version, long address, int bytes) {
        VarHandle.acquireFence();
        if (peek(versionAddress) == version) {
            return true;
        }
        recover(address, bytes);
        return false;
    }

    /** Does the same after peeks into the pages of so many addresses. */
    boolean confirm(long version, long[] addresses, int count) {
        VarHandle.acquireFence();
        if (peek(versionAddress) == version) {
            return true;
        }
        for (int index = 0; index < count; index++) {
            recover(addresses[index], Long.BYTES);
        }
        return false;
    }

    /** Copies bytes out and confirms them. */
    boolean copy(long version, long address, byte[] into, int offset, int length) {
        memory.peek(address, into, offset, length);
        return confirm(version, address, length);
    }

    private void recover(long address, int bytes) {
        // The JVM throws a pending InternalError when a native method returns, and this is a quick one.
        var _ = Thread.holdsLock(this);
        pool.dropStrayPages(address, bytes);
    }
}
