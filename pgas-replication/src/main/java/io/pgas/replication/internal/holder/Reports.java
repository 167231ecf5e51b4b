package io.pgas.replication.internal.holder;

import io.pgas.internal.ordered.HolderReport;
import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.ordered.Replication;
import io.pgas.replication.internal.consensus.Agreement;
import io.pgas.replication.internal.consensus.Consensus;
import io.pgas.replication.internal.consensus.Voter;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts together what a holder says of itself. */
final class Reports {
    private Reports() {}

    static HolderReport of(
            @Nullable Agreement agreement,
            Consensus consensus,
            String obstacle,
            CopiesFile file,
            IntFunction<@Nullable Copy> copies) {
        return new HolderReport(
                agreement == null ? 0 : agreement.id(),
                agreement == null ? 0 : agreement.version(),
                consensus.voter().identity(),
                consensus.hasLeader(),
                obstacle,
                file.reservedBytes(),
                file.limitBytes(),
                agreement == null ? List.of() : holders(agreement),
                consensus.voters(),
                agreement == null
                        ? List.of()
                        : IntStream.range(0, Replication.SHARDS)
                                .mapToObj(shard -> shard(agreement, shard, copies.apply(shard)))
                                .toList());
    }

    private static List<HolderReport.Holder> holders(Agreement agreement) {
        List<Voter> voters = agreement.voters();
        return agreement.holders().stream()
                .map(holder -> new HolderReport.Holder(
                        holder.rank(),
                        holder.identity(),
                        voters.contains(holder),
                        agreement.retired().contains(holder)))
                .toList();
    }

    private static HolderReport.Shard shard(Agreement agreement, int shard, @Nullable Copy own) {
        return new HolderReport.Shard(
                agreement.config(shard).members().stream()
                        .map(member -> new Identity(member.rank(), member.identity()))
                        .toList(),
                agreement.candidates(shard).stream().limit(ShardConfig.COPIES).toList(),
                own == null ? 0 : own.identity(),
                own == null ? 0 : own.applied());
    }
}
