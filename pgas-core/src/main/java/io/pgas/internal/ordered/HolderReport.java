package io.pgas.internal.ordered;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What a holder says of itself, and of its service as far as it has learned. The fields travel in order, each list after its length.
 *
 * @param service 0 while it belongs to none
 * @param version that of the latest agreement that it knows
 * @param voter its identity in consensus
 * @param hasLeader whether it votes, and knows a leader of the voters
 * @param obstacle why it takes no full part, in words that follow "rank N"; or empty
 * @param voters those of the consensus log's latest configuration
 * @param shards none while it belongs to no service
 */
public record HolderReport(
        long service,
        long version,
        long voter,
        boolean hasLeader,
        String obstacle,
        long reservedBytes,
        long limitBytes,
        List<Holder> holders,
        List<Identity> voters,
        List<Shard> shards) {
    /** A voter or a copy. */
    public record Identity(int rank, long identity) {}

    /** A holder in the agreement. Only one of a host votes. */
    public record Holder(int rank, long voter, boolean votes, boolean isDraining) {}

    /**
     * One shard.
     *
     * @param members its in-sync set, with the primary first
     * @param wanted the ranks on which it belongs
     * @param identity that of the reporting holder's copy, or 0 if it has no whole one
     * @param applied how many entries that copy has applied
     */
    public record Shard(List<Identity> members, List<Integer> wanted, long identity, long applied) {}

    public ByteBuffer encode() {
        MessageBuilder out = new MessageBuilder()
                .putLong(service)
                .putLong(version)
                .putLong(voter)
                .putByte(hasLeader ? 1 : 0);
        byte[] text = obstacle.getBytes(StandardCharsets.UTF_8);
        out.putInt(text.length).put(text, 0, text.length).putLong(reservedBytes).putLong(limitBytes);
        Consumer<Identity> identity = each -> out.putInt(each.rank).putLong(each.identity);
        write(
                out,
                holders,
                each -> out.putInt(each.rank)
                        .putLong(each.voter)
                        .putByte(each.votes ? 1 : 0)
                        .putByte(each.isDraining ? 1 : 0));
        write(out, voters, identity);
        write(out, shards, shard -> {
            write(out, shard.members, identity);
            write(out, shard.wanted, out::putInt);
            out.putLong(shard.identity).putLong(shard.applied);
        });
        return out.build();
    }

    static HolderReport read(ByteBuffer in) {
        Supplier<Identity> identity = () -> new Identity(Wire.getInt(in), Wire.getLong(in));
        return new HolderReport(
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getLong(in),
                Wire.getByte(in) != 0,
                new String(Wire.getBytes(in), StandardCharsets.UTF_8),
                Wire.getLong(in),
                Wire.getLong(in),
                list(
                        in,
                        () -> new Holder(
                                Wire.getInt(in), Wire.getLong(in), Wire.getByte(in) != 0, Wire.getByte(in) != 0)),
                list(in, identity),
                list(
                        in,
                        () -> new Shard(
                                list(in, identity),
                                list(in, () -> Wire.getInt(in)),
                                Wire.getLong(in),
                                Wire.getLong(in))));
    }

    private static <T> void write(MessageBuilder out, List<T> elements, Consumer<T> writer) {
        out.putInt(elements.size());
        elements.forEach(writer);
    }

    private static <T> List<T> list(ByteBuffer in, Supplier<T> reader) {
        List<T> elements = new ArrayList<>();
        for (int left = Wire.getInt(in); left > 0; left--) {
            elements.add(reader.get());
        }
        return elements;
    }
}
