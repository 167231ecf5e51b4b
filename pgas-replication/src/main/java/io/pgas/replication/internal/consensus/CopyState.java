package io.pgas.replication.internal.consensus;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Comparator;

/**
 * How far a holder's copy of one shard has got.
 *
 * @param identity 0 if it has no whole copy
 * @param epoch the latest that it has heard of
 * @param lastEpoch that of its log's last entry
 */
public record CopyState(long identity, long epoch, long lastEpoch, long lastIndex) {
    public static final CopyState NONE = new CopyState(0, 0, 0, 0);

    /** A log that ends later in this order has every committed entry of one that ends earlier. */
    static final Comparator<CopyState> PROGRESS =
            Comparator.comparingLong(CopyState::lastEpoch).thenComparingLong(CopyState::lastIndex);

    static CopyState read(ByteBuffer in) {
        return new CopyState(Wire.getLong(in), Wire.getLong(in), Wire.getLong(in), Wire.getLong(in));
    }

    void write(MessageBuilder out) {
        out.putLong(identity).putLong(epoch).putLong(lastEpoch).putLong(lastIndex);
    }
}
