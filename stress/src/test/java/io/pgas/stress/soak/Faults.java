package io.pgas.stress.soak;

import io.pgas.testing.Child;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/** Strikes the hosts at random, and undoes each fault a little later, so that several overlap. */
final class Faults {
    /** One holder and one client are never ended, so that whatever leaks in them adds up. */
    static final List<Integer> SURVIVORS = List.of(2, 5);

    enum Kind {
        KILL_HOLDER,
        KILL_CLIENT,
        RESTART_HOLDER,
        STOP,
        PACKET_LOSS,
        PARTITION,
        ISOLATION
    }

    private record Cure(long due, Runnable action) {}

    private final Hosts hosts;
    private final Random random;
    private final Queue<Cure> cures = new PriorityQueue<>(Comparator.comparingLong(Cure::due));
    private final Set<Integer> struck = new HashSet<>();
    private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    private final List<Kind> deck = new ArrayList<>();

    Faults(Hosts hosts, long seed) {
        this.hosts = hosts;
        this.random = new Random(seed);
    }

    /** Returns how many there were of each kind, once all have been undone. */
    Map<Kind, Integer> inflictFor(Duration duration) throws InterruptedException {
        long end = System.nanoTime() + duration.toNanos();
        while (System.nanoTime() < end) {
            strike();
            Thread.sleep(random.nextLong(400, 1600));
            while (!cures.isEmpty() && cures.element().due <= System.nanoTime()) {
                cures.remove().action.run();
            }
            hosts.assertNoneBroke();
        }
        cures.forEach(cure -> cure.action.run());
        return counts;
    }

    /** Kinds are dealt from a shuffled deck, so that a short run has each of them. */
    private void strike() {
        if (deck.isEmpty()) {
            deck.addAll(List.of(Kind.values()));
            Collections.shuffle(deck, random);
        }
        Kind kind = deck.getLast();
        List<Integer> targets = IntStream.range(0, Soak.COUNT)
                .filter(host -> canStrike(kind, host))
                .boxed()
                .toList();
        if (!targets.isEmpty()) {
            deck.removeLast();
            counts.merge(kind, 1, Integer::sum);
            int host = targets.get(random.nextInt(targets.size()));
            Runnable cure = inflict(kind, host);
            struck.add(host);
            // Some faults end within the timeout, and some outlast it.
            long nanos = random.nextLong(2 * SoakMember.TIMEOUT.toNanos());
            cures.add(new Cure(System.nanoTime() + nanos, () -> {
                cure.run();
                struck.remove(host);
            }));
        }
    }

    private boolean canStrike(Kind kind, int host) {
        boolean fits = switch (kind) {
            case KILL_HOLDER, RESTART_HOLDER -> host < Soak.HOLDERS && !SURVIVORS.contains(host);
            case KILL_CLIENT -> host >= Soak.HOLDERS && !SURVIVORS.contains(host);
            default -> true;
        };
        return fits && !struck.contains(host);
    }

    private Runnable inflict(Kind kind, int host) {
        Child process = hosts.on(host);
        switch (kind) {
            case KILL_HOLDER, KILL_CLIENT -> process.kill();
            case RESTART_HOLDER -> process.signal("TERM");
            case STOP -> process.pause();
            case PACKET_LOSS -> hosts.network().losePackets(host, random.nextInt(5, 30));
            case PARTITION -> hosts.network().partition(host, (host + random.nextInt(1, Soak.HOLDERS)) % Soak.HOLDERS);
            case ISOLATION -> hosts.network().isolate(host);
        }
        return switch (kind) {
            case KILL_HOLDER, KILL_CLIENT, RESTART_HOLDER ->
                () -> {
                    process.awaitExit();
                    hosts.start(host);
                };
            case STOP -> process::resume;
            case PACKET_LOSS, PARTITION, ISOLATION -> hosts.network()::heal;
        };
    }
}
