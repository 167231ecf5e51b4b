package io.pgas.stress.soak.replicated;

import io.pgas.stress.soak.Hosts;
import io.pgas.testing.Child;
import io.pgas.testing.Network;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Strikes a replicated service in rounds. The faults of a round overlap, and all are undone at its end. The next round may find the
 * service still recovering, unless it deletes files: that is safe only when the service is ready.
 */
final class FaultRounds {
    private static final long MOST_MILLIS_BETWEEN_FAULTS = 600;

    private final Hosts hosts;
    private final Network network;
    private final Random random;
    private final List<Fault> deck = new ArrayList<>();
    private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);

    /** The members that this round has ended or stopped. */
    private final Set<Integer> struck = new HashSet<>();

    FaultRounds(Hosts hosts, long seed) {
        this.hosts = hosts;
        this.network = hosts.network();
        this.random = new Random(seed);
    }

    Map<Fault, Integer> counts() {
        return counts;
    }

    /** Runs a round of any size, that may end before the others take over, or after the clients have given up. */
    void runRandomRound() throws InterruptedException {
        if (random.nextBoolean()) {
            Readiness.await(hosts);
        }
        long millis = random.nextLong(3 * RecordingClient.TIMEOUT.toMillis() / 2);
        runRound(deal(1 + random.nextInt(3)), Duration.ofMillis(millis));
    }

    /** Inflicts the faults one after another, and undoes them when the last has lasted for {@code length}. */
    void runRound(List<Fault> faults, Duration length) throws InterruptedException {
        if (faults.contains(Fault.WIPE)) {
            Readiness.await(hosts);
        }
        List<Runnable> cures = new ArrayList<>();
        // Sorting puts a wipe first, while the service is still ready.
        for (Fault fault : faults.stream().sorted().toList()) {
            if (!cures.isEmpty()) {
                Thread.sleep(random.nextLong(MOST_MILLIS_BETWEEN_FAULTS));
            }
            cures.add(inflict(fault));
        }
        Thread.sleep(length);
        Collections.shuffle(cures, random);
        cures.forEach(Runnable::run);
        struck.clear();
        log("undone");
        hosts.assertNoneBroke();
    }

    /** Deals from a shuffled deck, so that every fault comes equally often, and none twice in a round. */
    private List<Fault> deal(int most) {
        if (deck.isEmpty()) {
            deck.addAll(List.of(Fault.values()));
            Collections.shuffle(deck, random);
        }
        return Stream.generate(deck::removeLast)
                .limit(Math.min(most, deck.size()))
                .toList();
    }

    /** Returns the cure. */
    private Runnable inflict(Fault fault) {
        List<Integer> targets = shuffled(targetsOf(fault)
                .filter(member -> !struck.contains(member))
                .boxed()
                .toList());
        if (targets.isEmpty()) {
            return () -> {};
        }
        int member = targets.getFirst();
        counts.merge(fault, 1, Integer::sum);
        log(fault + " strikes member " + member);
        return switch (fault) {
            case WIPE -> wipe(member);
            case KILL_HOLDER, KILL_CLIENT -> kill(member);
            case RESTART_HOLDER -> terminate(member);
            case STOP_HOLDER, STOP_CLIENT -> stop(member);
            case PACKET_LOSS -> disturb(() -> network.losePackets(hosts.hostOf(member), random.nextInt(5, 40)));
            case PARTITION -> disturb(() -> partition(member));
            case CUT_LINK ->
                disturb(() -> separate(List.of(member), othersThan(member).subList(0, 1)));
            case ONE_WAY_PARTITION -> disturb(() -> partitionOneWay(member));
        };
    }

    private IntStream targetsOf(Fault fault) {
        return switch (fault) {
            case KILL_CLIENT, STOP_CLIENT -> IntStream.range(hosts.holders(), hosts.members());
            case PACKET_LOSS -> IntStream.range(0, hosts.members());
            default -> IntStream.range(0, hosts.holders());
        };
    }

    private Runnable wipe(int holder) {
        boolean isWholeHost = random.nextBoolean();
        List<Runnable> cures = IntStream.range(0, hosts.members())
                .filter(member -> isWholeHost ? hosts.hostOf(member) == holder : member == holder)
                .mapToObj(this::kill)
                .toList();
        String prefix = isWholeHost ? "" : "rank-" + holder + ".";
        Stream<String> doomed = Stream.of(
                        hosts.filesOn(holder).toFile().listFiles((_, name) -> name.startsWith(prefix)))
                .map(File::getPath);
        Child.run(Stream.concat(Stream.of("rm", "-r"), doomed).toList());
        log(isWholeHost ? "deleted its host's files" : "deleted its own files");
        return () -> cures.forEach(Runnable::run);
    }

    private Runnable kill(int member) {
        struck.add(member);
        hosts.on(member).kill();
        return () -> hosts.start(member);
    }

    private Runnable terminate(int member) {
        struck.add(member);
        hosts.on(member).signal("TERM");
        return () -> {
            hosts.on(member).awaitExit();
            hosts.start(member);
        };
    }

    private Runnable stop(int member) {
        struck.add(member);
        hosts.on(member).pause();
        return hosts.on(member)::resume;
    }

    private Runnable disturb(Runnable change) {
        change.run();
        return network::heal;
    }

    private void partition(int holder) {
        int companions = random.nextInt(hosts.holders() / 2);
        List<Integer> minority = Stream.concat(
                        Stream.of(holder),
                        othersThan(holder).stream()
                                .filter(host -> host < hosts.holders())
                                .limit(companions))
                .toList();
        separate(minority, network.allBut(minority));
    }

    private void separate(List<Integer> first, List<Integer> second) {
        network.separate(first, second);
        log("cut between hosts " + first + " and " + second);
    }

    private void partitionOneWay(int host) {
        List<Integer> others = othersThan(host);
        List<Integer> some = random.nextBoolean() ? others : others.subList(0, random.nextInt(1, others.size()));
        List<List<Integer>> ends = shuffled(List.of(List.of(host), some));
        network.dropOneWay(ends.getFirst(), ends.getLast());
        log("cut from hosts " + ends.getFirst() + " to " + ends.getLast());
    }

    private List<Integer> othersThan(int host) {
        return shuffled(network.allBut(List.of(host)));
    }

    private <T> List<T> shuffled(List<T> elements) {
        List<T> copy = new ArrayList<>(elements);
        Collections.shuffle(copy, random);
        return copy;
    }

    /** With the clock of the journals, so that a violation can be matched with its cause. */
    private static void log(String event) {
        IO.println("soak: " + System.nanoTime() + " " + event);
    }
}
