package io.pgas.cli.internal.service;

import io.pgas.MembershipEvent;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Inventory.Part;
import io.pgas.collections.internal.names.Placement;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.RunningRank;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a client sees of a service at about one moment. */
record Status(String cluster, List<Rank> ranks) {
    /**
     * One rank.
     *
     * @param incarnation 0 if unknown
     * @param problem why it is down or cannot be used; empty if all is well
     * @param reach null if its heap cannot be reached
     */
    record Rank(
            int rank,
            boolean up,
            long incarnation,
            String address,
            String problem,
            @Nullable Reach reach) {
        String state() {
            return up ? "up" : "down";
        }
    }

    record Reach(RouteKind kind, Inventory inventory) {
        String route() {
            return kind.name().toLowerCase(Locale.ROOT);
        }
    }

    /** A structure, with the memory that it holds on the ranks that could be reached. */
    record Structure(Descriptor descriptor, long reservedBytes) {
        List<Integer> ranks() {
            Placement placement = descriptor.placement();
            return IntStream.range(placement.firstRank(), placement.endRank())
                    .boxed()
                    .toList();
        }
    }

    /** Asks all ranks at once, so that those which are down cost one timeout together. */
    static Status of(String cluster, RunningRank client, Duration timeout) {
        List<CompletableFuture<MembershipEvent>> news = Stream.generate(CompletableFuture<MembershipEvent>::new)
                .limit(client.size())
                .toList();
        client.addMembershipListener(event -> news.get(event.rank()).complete(event));
        List<CompletableFuture<Rank>> ranks = IntStream.range(0, client.size())
                .mapToObj(rank -> CompletableFuture.supplyAsync(
                        () -> ask(client, rank, news.get(rank), timeout), Thread::startVirtualThread))
                .toList();
        return new Status(cluster, ranks.stream().map(CompletableFuture::join).toList());
    }

    List<Structure> structures() {
        return sum(ranks.stream()
                .flatMap(rank -> rank.reach == null ? Stream.empty() : rank.reach.inventory.parts().stream()));
    }

    /** Says what keeps the service from being ready. */
    List<String> problems() {
        return ranks.stream()
                .map(Rank::problem)
                .filter(problem -> !problem.isEmpty())
                .toList();
    }

    /** Returns the structures of which these are the parts, in the order of their names. */
    static List<Structure> sum(Stream<Part> parts) {
        Map<Descriptor, Long> bytes = new HashMap<>();
        parts.forEach(part -> bytes.merge(part.descriptor(), part.reservedBytes(), Long::sum));
        return bytes.entrySet().stream()
                .map(entry -> new Structure(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparing(structure -> structure.descriptor.name()))
                .toList();
    }

    private static Rank ask(RunningRank client, int rank, CompletableFuture<MembershipEvent> news, Duration timeout) {
        try {
            Route route = client.route(rank);
            Reach reach = new Reach(route.kind(), Inventory.of(client, rank));
            MembershipEvent event = news.completeOnTimeout(
                            new MembershipEvent(rank, false, 0, "is not running"),
                            timeout.toNanos(),
                            TimeUnit.NANOSECONDS)
                    .join();
            // A mapped heap knows its incarnation even when its owner is down.
            long incarnation = route.heap() instanceof FormattedHeap heap ? heap.incarnation() : event.incarnation();
            return new Rank(
                    rank,
                    event.isUp(),
                    incarnation,
                    client.addressOf(rank),
                    event.isUp() ? "" : event.toString(),
                    reach);
        } catch (PgasException unusable) {
            return new Rank(rank, false, 0, client.addressOf(rank), String.valueOf(unusable.getMessage()), null);
        }
    }
}
