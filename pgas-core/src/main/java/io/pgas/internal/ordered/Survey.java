package io.pgas.internal.ordered;

import io.pgas.internal.ordered.HolderReport.Holder;
import io.pgas.internal.ordered.HolderReport.Identity;
import io.pgas.internal.ordered.HolderReport.Shard;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.MessageBuilder;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A replicated service as its holders report it at about one moment. Nothing that keeps data safe depends on it.
 *
 * @param reports by rank, from those that answered
 */
public record Survey(int founders, Map<Integer, HolderReport> reports) {
    public static final int COPIES = 3;

    /** The way to ask a holder for its report. Any thread may use it. */
    @FunctionalInterface
    public interface Asker {
        CompletableFuture<HolderReport> ask(int rank, ByteBuffer request);
    }

    /** Returns an asker that uses a messenger on the thread that drives the network. */
    public static Asker through(Messenger messenger, Executor network) {
        return (rank, request) -> {
            CompletableFuture<HolderReport> report = new CompletableFuture<>();
            network.execute(() -> messenger.send(rank, request, new Completion() {
                @Override
                public void succeeded(ByteBuffer reply) {
                    report.complete(HolderReport.read(reply));
                }

                @Override
                public void failed(RuntimeException failure) {
                    report.completeExceptionally(failure);
                }
            }));
            return report;
        };
    }

    /** Asks the founders at once, and any other holder as soon as one has named it. Waits up to the timeout in all. */
    public static Survey take(int founders, Asker asker, Duration timeout) {
        Survey survey = new Survey(founders, new TreeMap<>());
        long end = System.nanoTime() + timeout.toNanos();
        Map<Integer, CompletableFuture<Optional<HolderReport>>> answers = new TreeMap<>();
        while (true) {
            List<Integer> ranks = survey.ranks();
            ranks.forEach(rank -> answers.computeIfAbsent(rank, _ -> ask(rank, asker, end)));
            CompletableFuture<?>[] awaited = ranks.stream()
                    .map(answers::get)
                    .filter(answer -> !answer.isDone())
                    .toArray(CompletableFuture<?>[]::new);
            if (awaited.length > 0) {
                CompletableFuture.anyOf(awaited).join();
            }
            answers.forEach((rank, answer) ->
                    answer.getNow(Optional.empty()).ifPresent(report -> survey.reports.put(rank, report)));
            if (awaited.length == 0 && survey.ranks().equals(ranks)) {
                // A holder that was behind may have named one that has been drained since.
                survey.reports.keySet().retainAll(ranks);
                return survey;
            }
        }
    }

    /** Returns the request that has a holder propose to empty and remove another. */
    public static ByteBuffer drainRequest(int rank) {
        return new MessageBuilder().putByte(ShardMessages.DRAIN).putInt(rank).build();
    }

    /** Says how to go on after a loss that the service cannot mend. */
    public static String remedy(long service) {
        return "put back the files that were lost; or rebuild the service from the copies that are left, by stopping every holder and"
                + " starting them all with PGAS_ACCEPT_LOSS=service/"
                + HexFormat.of().toHexDigits(service);
    }

    public List<Holder> holders() {
        return latest().map(HolderReport::holders).orElse(List.of());
    }

    /** Returns the shards, or none if the service has not been founded or nobody has answered. */
    public List<Shard> shards() {
        return latest().map(HolderReport::shards).orElse(List.of());
    }

    /** Returns the founders' ranks, and those of the holders that have joined. */
    public List<Integer> ranks() {
        return IntStream.concat(IntStream.range(0, founders), holders().stream().mapToInt(Holder::rank))
                .distinct()
                .boxed()
                .toList();
    }

    /** Returns the ranks that have answered with the copy that a shard's in-sync set names. */
    public List<Integer> inSync(int shard) {
        return shards().get(shard).members().stream()
                .filter(member -> copyOn(member.rank(), shard)
                        .filter(copy -> copy.identity() == member.identity())
                        .isPresent())
                .map(Identity::rank)
                .toList();
    }

    /** Returns the ranks on which a shard belongs, and whose copies are not in sync. */
    public List<Integer> awaited(int shard) {
        List<Integer> inSync = inSync(shard);
        return shards().get(shard).wanted().stream()
                .filter(rank -> !inSync.contains(rank))
                .toList();
    }

    /** Returns by how many entries a rank's whole copy of a shard is behind the furthest; 0 if it has none. */
    public long lag(int rank, int shard) {
        Shard own = copyOn(rank, shard).orElse(null);
        if (own == null || own.identity() == 0 || !awaited(shard).contains(rank)) {
            return 0;
        }
        return inSync(shard).stream()
                .mapToLong(other -> copyOn(other, shard).orElseThrow().applied() - own.applied())
                .reduce(0, Math::max);
    }

    /** Says why a shard can never serve again, and what to do; null unless every holder has answered and that is certain. */
    public @Nullable String loss(int shard) {
        HolderReport latest = latest().orElse(null);
        if (latest == null
                || !ranks().stream().allMatch(rank -> copyOn(rank, shard).isPresent())) {
            return null;
        }
        if (hasLostVoters(latest)
                && inSync(shard).size() < shards().get(shard).members().size()) {
            return "the service has lost the files of half its voters or more, so it cannot replace the copies that went with them; "
                    + remedy(latest.service());
        }
        return inSync(shard).isEmpty()
                ? "a shard has lost every copy that was in sync, and with them its data; " + remedy(latest.service())
                : null;
    }

    /** Says what keeps the service from being ready; nothing if every shard has all its copies in sync and no voter is missing. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        for (int rank : ranks()) {
            String problem = problemOf(rank);
            if (!problem.isEmpty()) {
                problems.add("rank " + rank + " " + problem);
            }
        }
        long incomplete = IntStream.range(0, shards().size())
                .filter(shard -> inSync(shard).size() < COPIES)
                .count();
        if (incomplete > 0) {
            problems.add(incomplete + " of " + shards().size() + " shards have fewer than three copies in sync");
        }
        for (int shard = 0; shard < shards().size(); shard++) {
            String loss = loss(shard);
            if (loss != null && !problems.contains(loss)) {
                problems.add(loss);
            }
        }
        return problems;
    }

    /** Says, in words that follow "rank N", why a holder takes no full part; or nothing. */
    public String problemOf(int rank) {
        return problemOf(rank, false);
    }

    /**
     * Says likewise why a holder is not ready, which means that stopping another holder is not as safe as this one can make it. Neither
     * another's absence counts, nor an election, nor a copy that is to replace one that is still in sync.
     */
    public String unreadinessOf(int rank) {
        String problem = problemOf(rank, true);
        long lacking = IntStream.range(0, shards().size())
                .filter(shard -> awaited(shard).contains(rank))
                .filter(shard -> shards().get(shard).members().stream()
                                .filter(member -> member.rank() != rank)
                                .count()
                        < COPIES)
                .count();
        return !problem.isEmpty() || lacking == 0 ? problem : "has yet to bring " + lacking + " of its copies in sync";
    }

    private String problemOf(int rank, boolean allowsElection) {
        HolderReport report = reports.get(rank);
        if (report == null) {
            return "does not answer as a holder";
        }
        if (!report.obstacle().isEmpty()) {
            return report.obstacle();
        }
        Holder agreed = holders().stream()
                .filter(holder -> holder.rank() == rank)
                .findFirst()
                .orElse(null);
        if (agreed == null || agreed.voter() != report.voter()) {
            return "has yet to be admitted by the voters";
        }
        Identity voter = new Identity(rank, report.voter());
        boolean isVoting = (report.hasLeader()
                        || (allowsElection && report.voters().contains(voter) && hasMajority(report.voters())))
                && reports.values().stream()
                        .filter(HolderReport::hasLeader)
                        .allMatch(other -> other.voters().contains(voter));
        return agreed.votes() && !isVoting ? "is not voting yet, or cannot reach a majority of the voters" : "";
    }

    private boolean hasMajority(List<Identity> voters) {
        long answered = voters.stream()
                .filter(voter -> reports.containsKey(voter.rank())
                        && reports.get(voter.rank()).voter() == voter.identity())
                .count();
        return 2 * answered > voters.size();
    }

    private boolean hasLostVoters(HolderReport latest) {
        long lost = latest.voters().stream()
                .filter(voter -> reports.containsKey(voter.rank())
                        && reports.get(voter.rank()).voter() != voter.identity())
                .count();
        return lost > 0
                && 2 * lost >= latest.voters().size()
                && reports.values().stream().noneMatch(HolderReport::hasLeader);
    }

    private Optional<HolderReport> latest() {
        return reports.values().stream()
                .filter(report -> !report.shards().isEmpty())
                .max(Comparator.comparingLong(HolderReport::version)
                        .thenComparingInt(report -> report.voters().size()));
    }

    private Optional<Shard> copyOn(int rank, int shard) {
        return Optional.ofNullable(reports.get(rank))
                .filter(report -> !report.shards().isEmpty())
                .map(report -> report.shards().get(shard));
    }

    private static CompletableFuture<Optional<HolderReport>> ask(int rank, Asker asker, long end) {
        return asker.ask(rank, ShardMessages.answer(ShardMessages.STATUS))
                .handle((report, _) -> Optional.ofNullable(report))
                .completeOnTimeout(Optional.empty(), end - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
}
