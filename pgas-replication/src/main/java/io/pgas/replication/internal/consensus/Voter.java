package io.pgas.replication.internal.consensus;

import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * A holder, as consensus knows it.
 *
 * @param identity is drawn with its log, so a holder that has lost its log is another voter
 * @param host tells its heap directory from all others
 */
public record Voter(int rank, long identity, long host) {
    static Voter read(ByteBuffer in) {
        return new Voter(Wire.getInt(in), Wire.getLong(in), Wire.getLong(in));
    }

    static int rankOf(String peerId) {
        return Integer.parseInt(peerId.substring(0, peerId.indexOf('-')));
    }

    static Identity identityOf(String peerId) {
        return new Identity(rankOf(peerId), Long.parseUnsignedLong(peerId.substring(peerId.indexOf('-') + 1), 16));
    }

    MessageBuilder write(MessageBuilder out) {
        return out.putInt(rank).putLong(identity).putLong(host);
    }

    RaftPeerId peerId() {
        return RaftPeerId.valueOf(rank + "-" + Long.toHexString(identity));
    }

    RaftPeer peer() {
        return RaftPeer.newBuilder().setId(peerId()).build();
    }
}
