package io.pgas.internal.heap;

import java.util.HexFormat;
import java.util.UUID;

/**
 * Tells the heaps that one rank of a service has had apart, in one word, so that a CAS can pin it. Zero is no heap.
 *
 * <pre>
 * bits 48 to 63  epoch: how many losses of the rank's heap an operator has accepted
 * bits  0 to 47  a fingerprint of the heap's UUID, never zero
 * </pre>
 */
public final class HeapId {
    public static final int LAST_EPOCH = 0xFFFF;
    private static final int EPOCH_SHIFT = 48;
    private static final long FINGERPRINT = (1L << EPOCH_SHIFT) - 1;

    private HeapId() {}

    public static long of(UUID heap, int epoch) {
        long fingerprint = (heap.getMostSignificantBits() ^ Long.reverse(heap.getLeastSignificantBits())) & FINGERPRINT;
        return (long) epoch << EPOCH_SHIFT | Math.max(fingerprint, 1);
    }

    public static int epoch(long id) {
        return (int) (id >>> EPOCH_SHIFT);
    }

    /** Tells whether an id stands for that heap, in whatever epoch. */
    public static boolean names(long id, UUID heap) {
        return (id & FINGERPRINT) == of(heap, 0);
    }

    /** Tells whether {@code id} is to be pinned in place of {@code pin}. */
    public static boolean replaces(long id, long pin) {
        return pin == 0 || epoch(id) > epoch(pin);
    }

    /** Tells whether a rank that is known by {@code pin} may come with the heap {@code id}. */
    public static boolean admits(long pin, long id) {
        return replaces(id, pin) || ((pin ^ id) & FINGERPRINT) == 0;
    }

    /** Says, after "rank N", that the rank lacks its pinned heap, and what to do. */
    public static String describeLoss(int rank, long pin) {
        return "has come back without its heap, or was started twice; bring the heap back, or accept the loss of its data"
                + " by starting it with PGAS_ACCEPT_LOSS=" + rank + "/"
                + HexFormat.of().toHexDigits(pin);
    }
}
