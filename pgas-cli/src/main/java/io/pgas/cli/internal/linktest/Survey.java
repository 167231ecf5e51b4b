package io.pgas.cli.internal.linktest;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** One rank's part: it measures the links that start at it, and learns what the others found. No rank is in charge. */
final class Survey {
    private final Pgas pgas;
    private final int self;
    private final Plan plan;
    private final Boards boards;
    private final Peers peers;
    private final Stopwatch stopwatch;
    private final List<Link> links = new ArrayList<>();

    /** Every rank counts the same steps, whatever it skips. */
    private long step;

    private Survey(Pgas pgas, Plan plan, Boards boards, Peers peers) {
        this.pgas = pgas;
        this.plan = plan;
        this.boards = boards;
        this.peers = peers;
        self = pgas.rank();
        stopwatch = new Stopwatch(pgas.memory(), boards, plan);
        IntStream.range(0, pgas.size()).forEach(peer -> links.add(new Link.Dead(self, peer)));
    }

    static Findings conduct(Pgas pgas, Plan plan, Duration timeout) {
        Boards boards = new Boards(pgas, plan.messageBytes());
        try (Peers peers = new Peers(pgas, boards, timeout)) {
            return new Survey(pgas, plan, boards, peers).conduct();
        }
    }

    private Findings conduct() {
        peers.meet();
        if (plan.warmup() > 0) {
            rehearse();
        }
        peers.synchronize(++step);
        if (plan.serial()) {
            inTurn(() -> peers.reachable().forEach(this::measure));
        } else {
            inPairs();
        }
        List<Link.Live> slowest = exchange().slowest();
        inTurn(() -> slowest.stream().filter(link -> link.from() == self).forEach(this::retest));
        Findings findings = exchange();
        // A rank that closes could otherwise be taken for dead by one that is still reading.
        peers.synchronize(++step);
        return findings;
    }

    /** Rehearses each route with the next rank on it. Aeron is first, since its first use discards compiled code. */
    private void rehearse() {
        for (RouteKind route : List.of(RouteKind.AERON, RouteKind.MAPPED)) {
            IntStream.range(1, pgas.size())
                    .map(distance -> (self + distance) % pgas.size())
                    .filter(peer -> peers.ask(peer, () -> pgas.routeKind(peer)).equals(Optional.of(route)))
                    .findFirst()
                    .ifPresent(peer -> peers.tell(peer, () -> stopwatch.rehearse(peer, route)));
        }
    }

    /** In each round a rank meets one partner: the lower measures its direction, then the higher. */
    private void inPairs() {
        Tournament tournament = new Tournament(pgas.size());
        for (int round = 0; round < tournament.rounds(); round++) {
            int partner = tournament.partner(self, round);
            long arrived = ++step;
            long measured = ++step;
            if (partner == self) {
                continue;
            }
            peers.announce(partner, arrived);
            peers.await(partner, self < partner ? arrived : measured);
            measure(partner);
            peers.announce(partner, measured);
            peers.await(partner, measured);
        }
    }

    /** Runs {@code action} on one rank after another. */
    private void inTurn(Runnable action) {
        long done = ++step;
        for (int peer = self - 1; peer >= 0; peer--) {
            peers.await(peer, done);
        }
        action.run();
        peers.synchronize(done);
    }

    private void measure(int peer) {
        peers.ask(peer, () -> new Link.Live(self, peer, pgas.routeKind(peer), stopwatch.measure(peer), null))
                .ifPresent(link -> links.set(peer, link));
    }

    private void retest(Link.Live link) {
        peers.ask(link.to(), () -> stopwatch.measure(link.to()))
                .ifPresent(again ->
                        links.set(link.to(), new Link.Live(self, link.to(), link.route(), link.speed(), again)));
    }

    /** Fetches each rank's row from that rank or, where the link to it is dead, from a rank that could fetch it. */
    private Findings exchange() {
        peers.synchronize(++step);
        links.replaceAll(link -> peers.isLost(link.to()) ? new Link.Dead(self, link.to()) : link);
        Map<Integer, Row> rows = new HashMap<>();
        keep(self, new Row(hostName(), List.copyOf(links)), rows);
        peers.synchronize(++step);
        peers.reachable().forEach(peer -> fetch(peer, peer, rows));
        peers.synchronize(++step);
        for (int rank = 0; rank < pgas.size(); rank++) {
            int wanted = rank;
            peers.reachable().takeWhile(_ -> !rows.containsKey(wanted)).forEach(peer -> fetch(peer, wanted, rows));
        }
        return new Findings(plan, pgas.size(), rows);
    }

    private void fetch(int holder, int rank, Map<Integer, Row> rows) {
        peers.ask(holder, () -> boards.readRow(holder, rank)).ifPresent(row -> keep(rank, row, rows));
    }

    private void keep(int rank, Row row, Map<Integer, Row> rows) {
        rows.put(rank, row);
        boards.writeRow(rank, row);
    }

    /** Asks the kernel, because InetAddress would look the name up. */
    private static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException hidden) {
            return "unnamed";
        }
    }
}
