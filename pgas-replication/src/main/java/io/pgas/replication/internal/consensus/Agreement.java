package io.pgas.replication.internal.consensus;

import io.pgas.internal.ordered.Replication;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.protocol.Member;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * All that a service's holders have agreed on at one time. It is stored and sent in this form:
 *
 * <pre>
 * service:16 | version:8 | founders:4 | holders:4 | each {@link Voter} | each shard's configuration
 * configuration:  epoch:8 | members:1 | each one's rank:4 and identity:8
 * </pre>
 *
 * @param service is drawn at the founding
 * @param version rises with each change
 * @param holders in the order of their ranks
 */
public record Agreement(UUID service, long version, int founders, List<Voter> holders, List<ShardConfig> shards) {
    /** Returns a new service's. Each founder's copies have the identity of its voter. */
    static Agreement found(UUID service, List<Voter> founders) {
        Agreement bare = new Agreement(service, 0, founders.size(), List.copyOf(founders), List.of());
        return bare.with(
                bare.holders,
                IntStream.range(0, Replication.SHARDS)
                        .mapToObj(shard -> new ShardConfig(
                                1,
                                bare.candidates(shard).stream()
                                        .limit(ShardConfig.COPIES)
                                        .map(rank -> new Member(
                                                rank, founders.get(rank).identity()))
                                        .toList()))
                        .toList());
    }

    public ShardConfig config(int shard) {
        return shards.get(shard);
    }

    /**
     * Returns one rank of each host, in a shard's order of preference. Founders take turns, so that they lead equally many. A later
     * holder cuts in at a random place, so that it takes its share of the shards and nothing else moves.
     */
    public List<Integer> candidates(int shard) {
        List<Voter> order = new ArrayList<>();
        for (Voter holder : holders) {
            if (holder.rank() < founders) {
                order.add(holder);
            }
        }
        order.sort(Comparator.comparingInt(holder -> Math.floorMod(holder.rank() - shard, founders)));
        for (Voter holder : holders.subList(order.size(), holders.size())) {
            order.add(
                    new SplittableRandom((long) holder.rank() << Integer.SIZE | shard).nextInt(order.size() + 1),
                    holder);
        }
        Set<Long> hosts = new HashSet<>();
        return order.stream()
                .filter(holder -> hosts.add(holder.host()))
                .map(Voter::rank)
                .toList();
    }

    /** Takes a shard's next configuration, unless it has had another meanwhile. */
    Agreement withConfig(int shard, ShardConfig next) {
        if (next.epoch() != config(shard).epoch() + 1) {
            return this;
        }
        List<ShardConfig> changed = new ArrayList<>(shards);
        changed.set(shard, next);
        return with(holders, changed);
    }

    /** Takes a holder, in place of any earlier one of its rank. */
    Agreement withHolder(Voter holder) {
        if (holders.contains(holder)) {
            return this;
        }
        List<Voter> changed = new ArrayList<>(holders);
        changed.removeIf(other -> other.rank() == holder.rank());
        changed.add(holder);
        changed.sort(Comparator.comparingInt(Voter::rank));
        return with(changed, shards);
    }

    MessageBuilder write(MessageBuilder out) {
        out.putLong(service.getMostSignificantBits()).putLong(service.getLeastSignificantBits());
        out.putLong(version).putInt(founders).putInt(holders.size());
        holders.forEach(holder -> holder.write(out));
        shards.forEach(config -> writeConfig(config, out));
        return out;
    }

    static Agreement read(ByteBuffer in) {
        UUID service = new UUID(Wire.getLong(in), Wire.getLong(in));
        long version = Wire.getLong(in);
        int founders = Wire.getInt(in);
        List<Voter> holders = IntStream.range(0, Wire.getInt(in))
                .mapToObj(_ -> Voter.read(in))
                .toList();
        return new Agreement(
                service,
                version,
                founders,
                holders,
                IntStream.range(0, Replication.SHARDS)
                        .mapToObj(_ -> readConfig(in))
                        .toList());
    }

    static void writeConfig(ShardConfig config, MessageBuilder out) {
        out.putLong(config.epoch()).putByte(config.members().size());
        config.members().forEach(member -> out.putInt(member.rank()).putLong(member.identity()));
    }

    static ShardConfig readConfig(ByteBuffer in) {
        return new ShardConfig(
                Wire.getLong(in),
                IntStream.range(0, Wire.getByte(in))
                        .mapToObj(_ -> new Member(Wire.getInt(in), Wire.getLong(in)))
                        .toList());
    }

    private Agreement with(List<Voter> newHolders, List<ShardConfig> newShards) {
        return new Agreement(service, version + 1, founders, List.copyOf(newHolders), List.copyOf(newShards));
    }
}
