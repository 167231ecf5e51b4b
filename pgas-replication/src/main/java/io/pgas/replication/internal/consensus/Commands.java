package io.pgas.replication.internal.consensus;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.nio.ByteBuffer;

/**
 * The changes to an {@link Agreement} that an entry of the consensus log asks for. Repeating one does no harm.
 *
 * <pre>
 * CONFIG (u8), shard (u8), its next configuration
 * HOLDER (u8), a {@link Voter}
 * DRAIN (u8), a {@link Voter}
 * </pre>
 */
final class Commands {
    private static final int CONFIG = 0;
    private static final int HOLDER = 1;
    private static final int DRAIN = 2;

    private Commands() {}

    static void writeConfig(MessageBuilder out, int shard, ShardConfig next) {
        Agreement.writeConfig(next, out.putByte(CONFIG).putByte(shard));
    }

    static void writeHolder(MessageBuilder out, Voter holder) {
        holder.write(out.putByte(HOLDER));
    }

    static void writeDrain(MessageBuilder out, Voter holder) {
        holder.write(out.putByte(DRAIN));
    }

    static Agreement apply(Agreement before, ByteBuffer commands) {
        Agreement after = before;
        while (commands.hasRemaining()) {
            int kind = Wire.getByte(commands);
            Wire.require(kind <= DRAIN, "a command");
            after = switch (kind) {
                case CONFIG -> after.withConfig(Wire.getByte(commands), Agreement.readConfig(commands));
                case HOLDER -> after.withHolder(Voter.read(commands));
                default -> after.withDrained(Voter.read(commands));
            };
        }
        return after;
    }
}
