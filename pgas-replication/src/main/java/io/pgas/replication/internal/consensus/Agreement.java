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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a service's holders have agreed on at one time. It is stored and sent in this form:
 *
 * <pre>
 * service:16 | version:8 | founders:4 | holders:4 | each {@link Voter} | retired:4 | each one | each shard's configuration
 * configuration:  epoch:8 | members:1 | each one's rank:4 and identity:8
 * </pre>
 *
 * @param service is drawn at the founding
 * @param version rises with each change
 * @param holders in the order of their ranks
 * @param retired those that are being drained, and those that have been and are no longer holders
 */
public record Agreement(
        UUID service, long version, int founders, List<Voter> holders, List<Voter> retired, List<ShardConfig> shards) {
    /** Returns the number by which members and operators know the service. It is never 0. */
    public long id() {
        return service.getMostSignificantBits();
    }

    public @Nullable Voter holder(int rank) {
        return holders.stream()
                .filter(holder -> holder.rank() == rank)
                .findFirst()
                .orElse(null);
    }

    /** Returns the first holder of each host, since a host that had two votes could take a majority with it. */
    public List<Voter> voters() {
        Set<Long> hosts = new HashSet<>();
        return holders.stream().filter(holder -> hosts.add(holder.host())).toList();
    }

    /** Tells whether a holder is being drained, and is in no shard's set any more. */
    boolean isEmptied(Voter holder) {
        return retired.contains(holder)
                && holders.contains(holder)
                && shards.stream().noneMatch(config -> config.hasRank(holder.rank()));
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
                .filter(holder -> !retired.contains(holder) && hosts.add(holder.host()))
                .map(Voter::rank)
                .toList();
    }

    /** Takes a shard's next configuration, unless it has had another meanwhile, or that names a holder that has been removed. */
    Agreement withConfig(int shard, ShardConfig next) {
        if (next.epoch() != config(shard).epoch() + 1
                || next.members().stream().anyMatch(member -> holder(member.rank()) == null)) {
            return this;
        }
        List<ShardConfig> changed = new ArrayList<>(shards);
        changed.set(shard, next);
        return with(holders, retired, changed);
    }

    /** Takes a holder, in place of any earlier one of its rank, whose draining goes on. One that has been drained stays out. */
    Agreement withHolder(Voter holder) {
        if (holders.contains(holder) || retired.contains(holder)) {
            return this;
        }
        Voter earlier = holder(holder.rank());
        List<Voter> changed = new ArrayList<>(holders);
        changed.remove(earlier);
        changed.add(holder);
        changed.sort(Comparator.comparingInt(Voter::rank));
        List<Voter> leaving = new ArrayList<>(retired);
        leaving.removeIf(other -> other.rank() == holder.rank());
        if (earlier != null && retired.contains(earlier)) {
            leaving.add(holder);
        }
        return with(changed, leaving, shards);
    }

    /** Starts to drain a holder that has joined since the founding; or removes it, once it has been emptied. */
    Agreement withDrained(Voter holder) {
        if (holder.rank() < founders || !holders.contains(holder)) {
            return this;
        }
        if (!retired.contains(holder)) {
            return with(
                    holders, Stream.concat(retired.stream(), Stream.of(holder)).toList(), shards);
        }
        return isEmptied(holder)
                ? with(holders.stream().filter(other -> !other.equals(holder)).toList(), retired, shards)
                : this;
    }

    MessageBuilder write(MessageBuilder out) {
        out.putLong(service.getMostSignificantBits()).putLong(service.getLeastSignificantBits());
        out.putLong(version).putInt(founders).putInt(holders.size());
        holders.forEach(holder -> holder.write(out));
        out.putInt(retired.size());
        retired.forEach(holder -> holder.write(out));
        shards.forEach(config -> writeConfig(config, out));
        return out;
    }

    static Agreement read(ByteBuffer in) {
        UUID service = new UUID(Wire.getLong(in), Wire.getLong(in));
        long version = Wire.getLong(in);
        int founders = Wire.getInt(in);
        return new Agreement(
                service,
                version,
                founders,
                readVoters(in),
                readVoters(in),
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

    private static List<Voter> readVoters(ByteBuffer in) {
        return IntStream.range(0, Wire.getInt(in)).mapToObj(_ -> Voter.read(in)).toList();
    }

    private Agreement with(List<Voter> newHolders, List<Voter> newRetired, List<ShardConfig> newShards) {
        return new Agreement(
                service,
                version + 1,
                founders,
                List.copyOf(newHolders),
                List.copyOf(newRetired),
                List.copyOf(newShards));
    }
}
