package io.pgas.collections.internal.names;

import io.pgas.MembershipEvent;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.ordered.HolderReport;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.RunningRank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's holders and structures, as one member sees them at about one moment.
 *
 * @param isComplete whether every heap or shard has answered
 * @param problems what keeps it from being ready
 * @param survey null unless it is replicated
 */
public record Overview(
        List<Rank> ranks,
        List<StructureTotal> structures,
        boolean isComplete,
        List<String> problems,
        @Nullable Survey survey) {
    /**
     * One holder.
     *
     * @param incarnation 0 if unknown
     * @param problem why it is down or takes no full part; empty if all is well
     * @param route null if its heap cannot be reached, and in a replicated service
     * @param fill null if unknown
     */
    public record Rank(
            int rank,
            boolean isUp,
            long incarnation,
            String problem,
            @Nullable RouteKind route,
            @Nullable Fill fill) {}

    /** How much memory a holder has taken, and how much it may. */
    public record Fill(long reservedBytes, long limitBytes) {}

    private record Answer(Rank rank, @Nullable Inventory inventory) {}

    /** Asks all ranks and shards at once, so that the silent ones cost one timeout together. */
    public static Overview take(RunningRank member, Duration timeout) {
        long end = System.nanoTime() + timeout.toNanos();
        // A member that has yet to learn how many copies there are leaves half the time for finding out who is missing.
        Cluster structures = join(start(end - timeout.toNanos() / 2, () -> structuresOf(member)))
                .orElse(null);
        return structures == null || structures.equals(member)
                ? ofRanks(member, structures != null, end)
                : ofShards(member, structures, end);
    }

    private static @Nullable Cluster structuresOf(RunningRank member) {
        try {
            return member.structures();
        } catch (RankUnavailableException unknown) {
            return null;
        }
    }

    private static Overview ofRanks(RunningRank member, boolean isKnownDirect, long end) {
        List<CompletableFuture<Optional<Answer>>> answers = IntStream.range(0, member.size())
                .mapToObj(rank -> start(end, () -> ask(member, rank, end)))
                .toList();
        List<Rank> ranks = new ArrayList<>();
        Map<Integer, Inventory> heaps = new TreeMap<>();
        List<String> problems = new ArrayList<>();
        for (int rank = 0; rank < answers.size(); rank++) {
            Answer answer = join(answers.get(rank)).orElse(absent(rank, "rank " + rank + " did not answer in time"));
            ranks.add(answer.rank);
            if (answer.inventory != null) {
                heaps.put(rank, answer.inventory);
            }
            if (!answer.rank.problem.isEmpty()) {
                problems.add(answer.rank.problem);
            }
        }
        if (!isKnownDirect && problems.isEmpty()) {
            problems.add("the ranks have yet to say how many copies the service keeps");
        }
        return new Overview(
                ranks, StructureTotal.of(heaps), isKnownDirect && heaps.size() == ranks.size(), problems, null);
    }

    private static Answer ask(RunningRank member, int rank, long end) {
        try {
            Route route = member.route(rank);
            Inventory inventory = Inventory.of(member, rank);
            // What is known of a mapped heap is worth showing even if its owner has never been heard of.
            MembershipEvent news = member.awaitNewsOf(rank, timeTo(end).dividedBy(2));
            news = news == null ? new MembershipEvent(rank, false, 0, "is not running") : news;
            // A mapped heap knows its incarnation even when its owner is down.
            long incarnation = route.heap() instanceof FormattedHeap heap ? heap.incarnation() : news.incarnation();
            Fill fill = new Fill(inventory.reservedBytes(), inventory.limitBytes());
            return new Answer(
                    new Rank(rank, news.isUp(), incarnation, news.isUp() ? "" : news.toString(), route.kind(), fill),
                    inventory);
        } catch (PgasException unusable) {
            return absent(rank, String.valueOf(unusable.getMessage()));
        }
    }

    private static Answer absent(int rank, String problem) {
        return new Answer(new Rank(rank, false, 0, problem, null, null), null);
    }

    private static Overview ofShards(RunningRank member, Cluster shards, long end) {
        // Throws at once if the member has closed.
        var _ = shards.route(0);
        List<CompletableFuture<Optional<Inventory>>> answers = IntStream.range(0, shards.size())
                .mapToObj(shard -> start(end, () -> inventoryOf(shards, shard)))
                .toList();
        Survey survey = Survey.take(member.size(), member.holders(), timeTo(end));
        Map<Integer, Inventory> heaps = new TreeMap<>();
        for (int shard = 0; shard < answers.size(); shard++) {
            Inventory inventory = join(answers.get(shard)).orElse(null);
            if (inventory != null) {
                heaps.put(shard, inventory);
            }
        }
        List<Rank> ranks =
                survey.ranks().stream().map(rank -> holder(survey, rank)).toList();
        return new Overview(ranks, StructureTotal.of(heaps), heaps.size() == shards.size(), survey.problems(), survey);
    }

    private static @Nullable Inventory inventoryOf(Cluster shards, int shard) {
        try {
            return Inventory.of(shards, shard);
        } catch (PgasException unavailable) {
            // The survey says why.
            return null;
        }
    }

    private static Rank holder(Survey survey, int rank) {
        HolderReport report = survey.reports().get(rank);
        Fill fill = report == null ? null : new Fill(report.reservedBytes(), report.limitBytes());
        String problem = survey.problemOf(rank);
        return new Rank(rank, report != null, 0, problem.isEmpty() ? "" : "rank " + rank + " " + problem, null, fill);
    }

    /**
     * Puts a question on a thread of its own. The answer is empty if there is none by the end. The thread's deadline makes it give up
     * soon after that, so that repeated questions to a silent rank do not pile up.
     */
    private static <T> CompletableFuture<Optional<T>> start(long end, Supplier<@Nullable T> question) {
        Supplier<Optional<T>> timed = () -> {
            try {
                return Deadline.after(end - System.nanoTime()).apply(() -> Optional.ofNullable(question.get()));
            } catch (DeadlineExceededException late) {
                return Optional.empty();
            }
        };
        return CompletableFuture.supplyAsync(timed, Thread::startVirtualThread)
                .completeOnTimeout(Optional.empty(), end - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    private static <T> T join(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    private static Duration timeTo(long end) {
        return Duration.ofNanos(Math.max(0, end - System.nanoTime()));
    }
}
