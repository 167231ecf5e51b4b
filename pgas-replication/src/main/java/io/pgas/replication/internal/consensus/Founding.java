package io.pgas.replication.internal.consensus;

import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.consensus.VoterLink.Kind;
import io.pgas.replication.internal.protocol.Member;
import io.pgas.replication.internal.protocol.ShardConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a holder that has no voter's log finds its service, or founds one.
 *
 * <p><b>Correctness.</b> Only rank 0 founds, and only when every holder has reported that it is <i>free</i>: it has never belonged to a
 * service, or the operator has abandoned the one that it belongs to. So holders that come back empty, however many, never found a
 * second service beside one that another holder remembers. A free holder takes no entries, so its report stays true.
 *
 * <p>A service that is founded on the copies of an abandoned one has a new id. Each shard starts from the copy that has got furthest,
 * which is an in-sync one if any is left. Every other copy is emptied first, since its log may lead elsewhere.
 */
final class Founding {
    /**
     * What a holder says of itself, in this order.
     *
     * @param service the id of the service that its copies belong to, or 0
     * @param known the last agreement with other holders than the one before, if it has any
     * @param founding the first agreement of its service, unless it has none or has abandoned it
     */
    record Report(
            Voter voter,
            long service,
            boolean isFree,
            List<CopyState> copies,
            @Nullable Agreement known,
            @Nullable Agreement founding) {
        ByteBuffer encode() {
            MessageBuilder out =
                    voter.write(new MessageBuilder()).putLong(service).putByte(isFree ? 1 : 0);
            copies.forEach(copy -> copy.write(out));
            write(known, out);
            write(founding, out);
            return out.build();
        }

        static Report read(ByteBuffer in) {
            return new Report(
                    Voter.read(in),
                    Wire.getLong(in),
                    Wire.getByte(in) != 0,
                    IntStream.range(0, Replication.SHARDS)
                            .mapToObj(_ -> CopyState.read(in))
                            .toList(),
                    Wire.getByte(in) == 0 ? null : Agreement.read(in),
                    Wire.getByte(in) == 0 ? null : Agreement.read(in));
        }

        private static void write(@Nullable Agreement agreement, MessageBuilder out) {
            out.putByte(agreement == null ? 0 : 1);
            if (agreement != null) {
                agreement.write(out);
            }
        }
    }

    private final int founders;
    private final long abandoned;
    private final VoterLink link;
    private volatile String obstacle = "is looking for the other holders";
    private volatile boolean isLost;

    Founding(Replication.Context context, VoterLink link) {
        this.founders = context.founders();
        this.abandoned = context.abandonedService();
        this.link = link;
    }

    /** Says, after "rank N", what the holder is waiting for. */
    String obstacle() {
        return obstacle;
    }

    /** Tells whether every holder has answered, and none has a voter's log. */
    boolean isLost() {
        return isLost;
    }

    /** Asks every holder once. Returns the service's first agreement, or null if there is none yet. */
    @Nullable
    Agreement attempt(Report own) {
        Map<Integer, Report> reports = new TreeMap<>();
        List<Integer> silent = new ArrayList<>();
        Agreement found = ask(IntStream.range(0, founders).boxed().toList(), own, reports, silent);
        if (found == null) {
            found = ask(lateHolders(reports.values()), own, reports, silent);
        }
        if (found != null) {
            return found;
        }
        Report bound = reports.values().stream()
                .filter(report -> !report.isFree)
                .findFirst()
                .orElse(null);
        isLost = silent.isEmpty()
                && bound != null
                && reports.values().stream().allMatch(report -> report.founding == null);
        if (!silent.isEmpty()) {
            obstacle = "waits for the ranks " + silent
                    + "; a service with three copies needs all its holders at its first start, and"
                    + " when it is rebuilt";
        } else if (bound != null && abandoned == bound.service) {
            obstacle = "waits for rank " + bound.voter.rank() + " to be started with the same PGAS_ACCEPT_LOSS";
        } else if (bound != null) {
            obstacle = "belongs to a service whose voters have all lost their files, or been copied; "
                    + Survey.remedy(bound.service);
        } else if (reports.values().stream()
                        .map(report -> report.voter.host())
                        .distinct()
                        .count()
                < ShardConfig.COPIES) {
            obstacle = "waits for three hosts, each with a PGAS_DIR of its own; spread the ranks, or set PGAS_COPIES=1";
        } else if (own.voter.rank() == 0) {
            return found(founders, List.copyOf(reports.values()));
        }
        return null;
    }

    /** Returns the first agreement of free holders, which are in the order of their ranks. */
    static Agreement found(int founders, List<Report> reports) {
        Agreement bare = new Agreement(
                UUID.randomUUID(),
                0,
                founders,
                reports.stream().map(Report::voter).toList(),
                List.of(),
                List.of());
        return new Agreement(
                bare.service(),
                0,
                founders,
                bare.holders(),
                List.of(),
                IntStream.range(0, Replication.SHARDS)
                        .mapToObj(shard -> firstConfig(bare, shard, reports))
                        .toList());
    }

    /** A shard of which nothing is left starts with empty copies, which have the identities of their voters. */
    private static ShardConfig firstConfig(Agreement bare, int shard, List<Report> reports) {
        long epoch = 1
                + reports.stream()
                        .mapToLong(report -> report.copies.get(shard).epoch())
                        .reduce(0, Math::max);
        return new ShardConfig(
                epoch,
                reports.stream()
                        .filter(report ->
                                report.service != 0 && report.copies.get(shard).identity() != 0)
                        .max(Comparator.comparing(report -> report.copies.get(shard), CopyState.PROGRESS))
                        .map(best -> List.of(new Member(
                                best.voter.rank(), best.copies.get(shard).identity())))
                        .orElseGet(() -> bare.candidates(shard).stream()
                                .limit(ShardConfig.COPIES)
                                .map(rank -> new Member(
                                        rank,
                                        Objects.requireNonNull(bare.holder(rank))
                                                .identity()))
                                .toList()));
    }

    /** Stops at the first report of a service that this holder may join, and returns its first agreement. */
    private @Nullable Agreement ask(
            List<Integer> ranks, Report own, Map<Integer, Report> reports, List<Integer> silent) {
        for (int rank : ranks) {
            try {
                Report report =
                        rank == own.voter.rank() ? own : Report.read(link.call(rank, Kind.REPORT, Wire.allocate(0)));
                Agreement first = report.founding;
                if (first != null
                        && first.id() != abandoned
                        && (own.service == 0
                                || own.service == first.id()
                                || first.holders().contains(own.voter))) {
                    return first;
                }
                reports.put(rank, report);
            } catch (IOException absent) {
                silent.add(rank);
            }
        }
        return null;
    }

    private List<Integer> lateHolders(Collection<Report> reports) {
        return reports.stream()
                .map(Report::known)
                .filter(Objects::nonNull)
                .max(Comparator.comparingLong(Agreement::version))
                .stream()
                .flatMap(known -> known.holders().stream())
                .map(Voter::rank)
                .filter(rank -> rank >= founders)
                .toList();
    }
}
