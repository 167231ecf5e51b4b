package io.pgas.internal.ordered;

import io.pgas.internal.memory.Zone;
import io.pgas.internal.route.LocalCopy;
import java.lang.invoke.VarHandle;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;

/**
 * What a copy's holder and its readers share: where the copy lies in its file, and three words of its first page.
 *
 * <p><b>Correctness.</b> The version is odd while the image changes, so a read that finds it even and unchanged has seen the image at
 * one index. The read takes effect when it reads the lease. While that runs, nothing commits that this copy lacks. And an entry that
 * was pending at that moment has either still marked its stripes, or has been applied and has changed the version.
 */
public final class CopyHeader {
    /** The addresses that each copy has in its holder's file, the same whatever the limit. */
    public static final long COPY_BYTES = 64L << 30;

    /** The part of those that holds the shard's structures. */
    public static final Zone POOLS = new Zone(2 << 20, (62L << 30) - (2 << 20));

    public static final long VERSION = 64;

    /** When the read lease ends, by the host's boot clock. */
    public static final long LEASE = 72;

    /** The stripes of the keys that entries in the log have yet to change. */
    public static final long PENDING = 80;

    /** The lease of a copy that has none. A page that has never been written reads so too. */
    public static final long NO_LEASE = 0;

    private CopyHeader() {}

    /** As {@link LocalCopy#beginRead}, with a function that reads a word with volatile ordering. */
    public static long beginRead(LongUnaryOperator words, long stripes) {
        long version = words.applyAsLong(VERSION);
        return (version & 1) == 0 && words.applyAsLong(LEASE) > NO_LEASE && (words.applyAsLong(PENDING) & stripes) == 0
                ? version
                : LocalCopy.UNREADABLE;
    }

    /** As {@link LocalCopy#wasCurrent}. */
    public static boolean wasCurrent(LongUnaryOperator words, long version, long stripes, LongSupplier clock) {
        VarHandle.acquireFence();
        long lease = words.applyAsLong(LEASE);
        return (words.applyAsLong(PENDING) & stripes) == 0
                && words.applyAsLong(VERSION) == version
                && clock.getAsLong() < lease;
    }
}
