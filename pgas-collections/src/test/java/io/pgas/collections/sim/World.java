package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MICROSECOND;
import static io.pgas.collections.sim.Timeline.MILLISECOND;
import static io.pgas.collections.sim.Timeline.SECOND;

import io.pgas.RankUnavailableException;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.wire.Wire;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One run, which its seed decides entirely: a storm of faults under a workload, then healing, a demand for progress, and an audit
 * of the heaps. Any broken promise is thrown as a {@link Violation} at the moment when it shows.
 */
final class World implements AutoCloseable {
    private static final int OPERATIONS_A_THREAD = 16;

    /** What it may take a healed service to find its ranks again: reminding the seeds, doubting, asking and greeting. */
    private static final long RECOVERY_NANOS = 3 * SECOND;

    /** @param digest sums up every frame and every end of a call, with their moments */
    record Report(long digest, int calls, Set<Rare> reached) {}

    private record Stream(Object caller, int rank) {}

    final Dice dice;
    final Plan plan;
    final Sabotage sabotage;
    final Timeline timeline = new Timeline();
    final Network network;
    final Chaos chaos;
    final Boots boots;
    final Calls calls = new Calls(this);
    final List<Machine> machines = new ArrayList<>();
    final List<String> seeds = new ArrayList<>();

    private final List<Workload> workloads = new ArrayList<>();
    private final Map<Stream, Integer> lastApplied = new HashMap<>();
    private final Set<Rare> reached = EnumSet.noneOf(Rare.class);
    private final Observer observer = new Observer();
    private final Scratch hosts = Scratch.inSharedMemory();
    private int newHosts;
    private int addresses;
    private long digest;
    private boolean storming = true;

    private World(long seed, Sabotage sabotage) {
        this.sabotage = sabotage;
        dice = new Dice(seed);
        plan = Plan.draw(dice);
        network = new Network(this, plan.ranks() + plan.clients());
        chaos = new Chaos(this);
        boots = new Boots(this);
    }

    /** Runs a seed, with the heaps in {@code directory}. A failure names the seed and has the violation as its cause. */
    static Report run(long seed, Sabotage sabotage, List<Workloads> choice, Path directory) {
        World world = new World(seed, sabotage);
        try (world) {
            world.build(choice, directory);
            world.weatherTheStorm();
            world.demandProgress();
            world.demandAgreement();
            world.audit();
            return new Report(world.digest, world.calls.count(), world.reached);
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "seed " + seed + " (replay it with -Dpgas.sim.seed=" + seed + ") failed at " + world.timeline.now()
                            + " ns, digest " + world.digest + ", under " + world.plan + ": " + failure,
                    failure);
        }
    }

    void reached(Rare situation) {
        reached.add(situation);
    }

    void reachedIf(boolean condition, Rare situation) {
        if (condition) {
            reached(situation);
        }
    }

    void observe(long fact) {
        digest = (Long.rotateLeft(digest, 17) ^ fact ^ timeline.now()) * 0x9E3779B97F4A7C15L;
    }

    /** Notes the newest call of a caller that a rank has applied, and returns the one before. */
    int recordApplied(Object caller, int rank, int call) {
        Integer last = lastApplied.put(new Stream(caller, rank), call);
        return last == null ? -1 : last;
    }

    String newAddress() {
        return "127.0.0.1:" + ++addresses;
    }

    Path host(int number) {
        try {
            return Files.createDirectories(hosts.path().resolve("host-" + number));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Path newHost() {
        return host(plan.hosts() + newHosts++);
    }

    int addresses() {
        return addresses;
    }

    void onStart(Node node) {
        if (node.rank() >= 0) {
            boots.boot(node.heap());
        }
        workloads.forEach(workload -> workload.onStart(node));
        for (int threads = dice.nextInt(1, 3); threads > 0; threads--) {
            node.startThread(() -> work(node));
        }
    }

    void onStop(Node node) {
        workloads.forEach(workload -> workload.onStop(node));
    }

    @Override
    public void close() {
        observer.close();
        machines.forEach(Machine::close);
        hosts.close();
    }

    private void build(List<Workloads> choice, Path directory) {
        for (int number = 0; number < plan.ranks() + plan.clients(); number++) {
            Machine machine = new Machine(this, number, directory);
            machines.add(machine);
            String address = newAddress();
            if (machine.rank >= 0) {
                observer.add(machine.format());
                boots.boot(observer.route(machine.rank).heap());
            }
            if (number == 0 || (number == 1 && dice.chance(0.3))) {
                seeds.add(address);
            }
            long delay = dice.nextBoolean() ? 0 : dice.scaled(MILLISECOND, plan.storm() / 8);
            timeline.after(delay, () -> machine.start(address));
        }
        List<Workloads> left = new ArrayList<>(choice);
        do {
            workloads.add(left.remove(dice.nextInt(left.size())).create(this, observer));
        } while (!left.isEmpty() && dice.chance(0.3));
    }

    private void work(Node node) {
        for (int left = OPERATIONS_A_THREAD; left > 0 && storming; left--) {
            try {
                dice.pick(workloads).operate(node);
            } catch (RankUnavailableException _) {
                // The workload has noted the outcome.
            }
            node.sleep(dice.chance(0.25) ? dice.nextLong(plan.storm() / 3) : dice.scaled(MICROSECOND, MILLISECOND));
        }
    }

    private void weatherTheStorm() {
        chaos.begin();
        timeline.runFor(plan.storm());
        storming = false;
        network.heal();
        timeline.runFor(chaos.end());
    }

    private void demandProgress() {
        awaitIdle();
        // One at a time, since a rank that calls would introduce itself to those who cannot find it.
        for (Machine machine : machines.reversed()) {
            Node node = machine.node;
            long deadline = timeline.now() + RECOVERY_NANOS + 3 * plan.timeout();
            for (Machine target : machines) {
                if (machine.isRunning() && target.isRunning() && target.rank >= 0) {
                    node.startThread(() -> insist(node, target.rank, deadline));
                }
            }
            awaitIdle();
        }
    }

    /** Late frames of the storm may still fail a call or two, but not every call until the deadline. */
    private void insist(Node node, int rank, long deadline) {
        while (!node.membership.isLostForGood(rank) || sabotage == Sabotage.NEVER_HEALED) {
            try {
                node.route(rank).call(Inboxes.ID, Wire.allocate(Inboxes.HEADER_BYTES));
                return;
            } catch (RankUnavailableException lost) {
                Violation.unless(timeline.now() < deadline, "progress: after healing, to %s %s", node, lost);
                node.sleep(100 * MILLISECOND);
            }
        }
    }

    private void demandAgreement() {
        long deadline = timeline.now() + RECOVERY_NANOS + 3 * plan.timeout();
        for (Machine observer : machines) {
            for (Machine subject : machines.subList(0, plan.ranks())) {
                NodeMembership membership = observer.node.membership;
                boolean right = !observer.isRunning()
                        || timeline.runUntil(() -> membership.isRightAbout(subject), deadline - timeline.now());
                Violation.unless(
                        right, "view: %s is wrong about %s: %s", observer.node, subject.node, membership.view.states());
            }
        }
    }

    private void awaitIdle() {
        boolean idle = timeline.runUntil(this::isIdle, RECOVERY_NANOS + 20 * plan.timeout());
        Violation.unless(idle, "progress: an operation has not ended, long after healing");
    }

    private boolean isIdle() {
        for (Machine machine : machines) {
            if (machine.node.isBusy()) {
                return false;
            }
        }
        return true;
    }

    private void audit() {
        machines.stream().filter(Machine::isRunning).forEach(Machine::kill);
        workloads.forEach(workload -> workload.audit(observer));
    }
}
