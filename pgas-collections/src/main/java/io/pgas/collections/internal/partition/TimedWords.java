package io.pgas.collections.internal.partition;

import io.pgas.internal.route.Handler;

/**
 * The two words of a timed node. Each changes only by CAS once the node has been published.
 *
 * <pre>
 * expiry   placeholder:1 | the key's stripe, plus one, or 0:18 | frozen:1 | own:1 | deadline:43
 * use      the tick of its last counted use:17         | uses:4           | limit:43
 * </pre>
 *
 * The entry is absent from its <i>deadline</i> on. Reads may put that off as far as the <i>limit</i>, unless the lifetime is the
 * entry's <i>own</i>. {@link Expiry} explains <i>frozen</i>, {@link Eviction} the uses, and {@link ChangeFeed} placeholders.
 */
final class TimedWords {
    /** The second word's offset from the first. */
    static final int USE = Long.BYTES;

    static final long OWN = 1L << PartitionClock.BITS;
    static final long FROZEN = OWN << 1;
    static final long PLACEHOLDER = Long.MIN_VALUE;
    static final int MOST_USES = 15;

    private static final int STRIPE_SHIFT = PartitionClock.BITS + 2;
    private static final int TICK_SHIFT = PartitionClock.BITS + 4;

    private TimedWords() {}

    /** Returns the deadline in the first word, or the limit in the second. */
    static long time(long word) {
        return word & PartitionClock.NEVER;
    }

    static long withTime(long word, long time) {
        return (word & ~PartitionClock.NEVER) | time;
    }

    static boolean isOwn(long expiry) {
        return (expiry & OWN) != 0;
    }

    static long stripeField(long keyHash) {
        return (Long.numberOfTrailingZeros(Handler.stripeOf(keyHash)) + 1L) << STRIPE_SHIFT;
    }

    /** Returns the {@linkplain Handler#stripeOf stripes} in which the key may lie. A node holds too little of its hash to tell. */
    static long stripes(long expiry) {
        long field = expiry >>> STRIPE_SHIFT;
        return field == 0 ? -1 : 1L << (field - 1);
    }

    static int uses(long use) {
        return (int) (use >>> PartitionClock.BITS) & MOST_USES;
    }

    /** Returns how many ticks have passed since the last counted use, modulo the field's range. */
    static long age(long use, long tick) {
        return ((tick - (use >>> TICK_SHIFT)) << TICK_SHIFT) >>> TICK_SHIFT;
    }

    static long withUses(long use, int uses, long tick) {
        return tick << TICK_SHIFT | (long) uses << PartitionClock.BITS | time(use);
    }
}
