package io.pgas.internal.heap;

import java.util.HexFormat;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Tells the heaps that one rank of a service has had apart, in one word, so that a CAS can pin it. Zero is no heap.
 *
 * <pre>
 * bits 48 to 63  epoch: how many losses of the rank's heap an operator has accepted
 * bits  0 to 47  a fingerprint of the heap's UUID, never zero
 * </pre>
 *
 * A heap that an operator has accepted in an older or doubtful state is <i>renewed</i>: it gets a UUID whose fingerprint differs in
 * the low 16 bits alone. The heaps that agree in the rest are a <i>family</i>, of which only the latest is the rank's.
 */
public final class HeapId {
    public static final int LAST_EPOCH = 0xFFFF;
    private static final int EPOCH_SHIFT = 48;
    private static final long FINGERPRINT = (1L << EPOCH_SHIFT) - 1;

    private static final int TAG_BITS = 16;

    private HeapId() {}

    public static long of(UUID heap, int epoch) {
        long fingerprint = (heap.getMostSignificantBits() ^ Long.reverse(heap.getLeastSignificantBits())) & FINGERPRINT;
        return (long) epoch << EPOCH_SHIFT | Math.max(fingerprint, 1);
    }

    public static long fingerprint(long id) {
        return id & FINGERPRINT;
    }

    public static int epoch(long id) {
        return (int) (id >>> EPOCH_SHIFT);
    }

    public static int nextEpoch(long id) {
        return Math.min(epoch(id) + 1, LAST_EPOCH);
    }

    /** Returns a word that is zero but for its top 16 bits, which say what heap the rest of such a word is about. */
    public static long tag(UUID heap) {
        return of(heap, 0) << (Long.SIZE - TAG_BITS);
    }

    public static boolean isTagged(long word, UUID heap) {
        return word != 0 && (word ^ tag(heap)) >>> (Long.SIZE - TAG_BITS) == 0;
    }

    /** Tells whether an id stands for that heap, or for an earlier or later renewal of it. */
    public static boolean isFamily(long id, UUID heap) {
        return id != 0 && ((id ^ of(heap, 0)) & FINGERPRINT) >>> TAG_BITS == 0;
    }

    /** Returns a UUID of a heap's family that is neither its own nor the one that {@code known} stands for. */
    static UUID renew(UUID heap, long known) {
        UUID renewed;
        do {
            long change = ThreadLocalRandom.current().nextInt(1, 1 << TAG_BITS);
            renewed = new UUID(heap.getMostSignificantBits() ^ change, heap.getLeastSignificantBits());
        } while (names(known, renewed));
        return renewed;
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

    /** Says, after "rank N", that the rank has come with the heap {@code found} and not the pinned one, and what to do. */
    public static String describeLoss(int rank, long pin, UUID found) {
        if (isFamily(pin, found)) {
            return "has come back with an older copy of its heap; put the latest back, or accept the loss of what was"
                    + " written since the copy by starting it with " + acceptance(rank, pin) + "/keep";
        }
        return "has come back without its heap, or was started twice; bring the heap back, or accept the loss of its data"
                + " by starting it with " + acceptance(rank, pin);
    }

    /** Returns the setting by which an operator accepts the loss of a heap. */
    public static String acceptance(int rank, long id) {
        return "PGAS_ACCEPT_LOSS=" + rank + "/" + HexFormat.of().toHexDigits(id);
    }
}
