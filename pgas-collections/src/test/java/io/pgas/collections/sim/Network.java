package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MICROSECOND;

import io.pgas.internal.protocol.FramePeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Carries frames between addresses, as badly as the plan says. A healed network keeps only its latency. */
final class Network {
    /** Greetings and their answers are few, and their races the subtlest, so they fare this much worse. */
    private static final int CONTROL_FACTOR = 2;

    private static final int FIRST_FRAMES_KEPT = 24;
    private static final int MOST_HELD_FRAMES = 40;

    /** One direction between two machines. */
    private static final class Path {
        final List<Runnable> firstFrames = new ArrayList<>();
        final List<Runnable> held = new ArrayList<>();
        int cuts;
        boolean holding;
    }

    private final World world;
    private final Dice dice;
    private final Map<String, Node> listeners = new HashMap<>();
    private final Map<Node, Long> mutedUntil = new HashMap<>();
    private final Path[][] paths;
    private boolean healed;

    Network(World world, int machines) {
        this.world = world;
        this.dice = world.dice;
        this.paths = new Path[machines][machines];
        for (Path[] from : paths) {
            Arrays.setAll(from, _ -> new Path());
        }
    }

    void listen(Node node) {
        listeners.put(node.address(), node);
    }

    void stopListening(Node node) {
        listeners.remove(node.address());
    }

    boolean hasListener(String address) {
        return listeners.containsKey(address);
    }

    /** Stops what one machine sends to another, for a while. Some of it may be held, and turn up long after. */
    void cut(Machine from, Machine to, long nanos) {
        Path path = paths[from.number][to.number];
        path.cuts++;
        path.holding = dice.nextBoolean();
        if (world.sabotage != Sabotage.NEVER_HEALED) {
            world.timeline.after(nanos, () -> path.cuts--);
            world.timeline.after(nanos + dice.nextLong(world.plan.timeout()), () -> release(path));
        }
    }

    /** Later delivers again the first frames that went to and from a machine: whole greetings, and the requests after them. */
    void echo(Machine machine, long delay) {
        world.timeline.after(delay, () -> {
            for (int other = 0; other < paths.length; other++) {
                paths[machine.number][other].firstFrames.forEach(Runnable::run);
                paths[other][machine.number].firstFrames.forEach(Runnable::run);
            }
        });
    }

    /** Drops a process's welcomes for a while, so that its callers get its notices on connections that they do not yet trust. */
    void muteWelcomes(Node node, long nanos) {
        mutedUntil.put(node, world.timeline.now() + nanos);
    }

    void heal() {
        healed = true;
    }

    boolean refuses() {
        return befalls(world.plan.backPressure());
    }

    /** Sends a frame that would arrive in order at {@code earliest} or later, and returns when that is. */
    long send(Node sender, String address, byte[] frame, long earliest) {
        world.observe(sender.machine.number + 31L * Arrays.hashCode(frame));
        world.reachedIf(FramePeek.reportsGap(frame), Rare.GAP_REPORTED);
        world.reachedIf(FramePeek.isForgotten(frame), Rare.CONNECTION_FORGOTTEN);
        world.reachedIf(FramePeek.isRefusal(frame), Rare.REFUSED_AT_A_STALE_ADDRESS);
        world.chaos.onFrame(sender, listeners.get(address), frame);
        if (world.sabotage == Sabotage.CORRUPTION && frame.length > 200 && dice.chance(0.1)) {
            frame[frame.length - 100]++;
        }
        long now = world.timeline.now();
        long arrival = Math.max(earliest, now + dice.nextLong(10 * MICROSECOND, 300 * MICROSECOND));
        int factor = FramePeek.isControl(frame) ? CONTROL_FACTOR : 1;
        Node meant = listeners.get(address);
        if (meant != null) {
            List<Runnable> first = paths[sender.machine.number][meant.machine.number].firstFrames;
            if (first.size() < FIRST_FRAMES_KEPT) {
                first.add(() -> deliver(sender, meant, address, frame));
            }
        }
        if (FramePeek.isWelcome(frame) && now < mutedUntil.getOrDefault(sender, 0L)) {
            return arrival;
        }
        int copies = (befalls(world.plan.loss()) ? 0 : 1) + (befalls(factor * world.plan.duplication()) ? 1 : 0);
        for (int copy = 0; copy < copies; copy++) {
            boolean late = befalls(factor * world.plan.lateness());
            world.reachedIf(late, Rare.FRAME_OVERTAKEN);
            long delay = arrival - now + (late ? dice.scaled(20 * MICROSECOND, 3 * world.plan.timeout()) : 0);
            world.timeline.after(delay, () -> deliver(sender, meant, address, frame));
        }
        return arrival;
    }

    private void deliver(Node sender, Node meant, String address, byte[] frame) {
        Node receiver = listeners.get(address);
        if (receiver == null) {
            return;
        }
        Path path = paths[sender.machine.number][receiver.machine.number];
        if (path.cuts == 0) {
            boolean restarted = meant != null && !meant.isAlive() && meant.machine.equals(receiver.machine);
            world.reachedIf(restarted, Rare.FRAME_FOR_AN_EARLIER_INCARNATION);
            world.reachedIf(!sender.isAlive(), Rare.FRAME_FROM_A_DEAD_PROCESS);
            receiver.socket.deliver(sender, frame);
        } else if (path.holding && path.held.size() < MOST_HELD_FRAMES) {
            path.held.add(() -> deliver(sender, meant, address, frame));
        }
    }

    private static void release(Path path) {
        List<Runnable> held = List.copyOf(path.held);
        path.held.clear();
        held.forEach(Runnable::run);
    }

    private boolean befalls(double rate) {
        return !healed && dice.chance(rate);
    }
}
