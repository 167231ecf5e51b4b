package io.pgas.internal.cluster;

import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Why a member refuses the heap that a rank of a service has come with. It is sent as its four longs.
 *
 * @param pin the {@link HeapId} of the heap that the rank should have
 * @param start a start of that heap which the rank's {@link Lineage} lacks, or 0 if it has another heap altogether
 * @param found the heap that it has
 */
public record Objection(long pin, long start, UUID found) {
    public static Objection get(ByteBuffer from) {
        return new Objection(from.getLong(), from.getLong(), new UUID(from.getLong(), from.getLong()));
    }

    public ByteBuffer put(ByteBuffer into) {
        return into.putLong(pin)
                .putLong(start)
                .putLong(found.getMostSignificantBits())
                .putLong(found.getLeastSignificantBits());
    }

    /** Tells whether this is true of a rank. It need not be, since the objector may have heard of an earlier start. */
    public boolean appliesTo(RankRecord rank) {
        return !HeapId.admits(pin, rank.heapId()) || rank.lineage().lacks(start);
    }

    /** Tells whether the pinned heap or start may simply have followed the one in a record. */
    public boolean isLaterThan(RankRecord rank) {
        return start == 0
                ? HeapId.epoch(pin) > rank.epoch()
                : Lineage.distance(start, rank.lineage().latest()) > 0;
    }

    /** Says, after "rank N", what is wrong and what to do. */
    public String describe(int rank) {
        return HeapId.describeLoss(rank, pin, found);
    }
}
