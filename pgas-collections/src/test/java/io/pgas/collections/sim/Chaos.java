package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.internal.cluster.Phase;
import io.pgas.internal.protocol.FramePeek;
import java.util.ArrayList;
import java.util.List;

/**
 * Partitions, pauses, kills, closings and restarts. A fault at a random moment would mostly meet an idle cluster, so most of them lie in wait
 * for a frame and strike its sender or its receiver.
 */
final class Chaos {
    private final World world;
    private final Dice dice;
    private final List<String> vacated = new ArrayList<>();
    private int handshakeAmbushes;
    private int frameAmbushes;
    private long calmFrom;
    private boolean ended;

    Chaos(World world) {
        this.world = world;
        this.dice = world.dice;
    }

    void begin() {
        for (int fault = 0; fault < world.plan.faults(); fault++) {
            long moment = dice.nextLong(world.plan.storm());
            switch (dice.nextInt(4)) {
                case 0 -> handshakeAmbushes++;
                case 1 -> world.timeline.after(moment, () -> strike(anyMachine(), anyMachine()));
                default -> world.timeline.after(moment / 2, () -> frameAmbushes++);
            }
        }
    }

    /** Starts no more faults, and returns how long those under way will last. */
    long end() {
        ended = true;
        return Math.max(0, calmFrom - world.timeline.now());
    }

    void onFrame(Node sender, Node receiver, byte[] frame) {
        if (receiver == null) {
            return;
        }
        boolean inHandshake = FramePeek.isWelcome(frame);
        if (inHandshake && handshakeAmbushes > 0 && dice.chance(0.3)) {
            handshakeAmbushes--;
        } else if (frameAmbushes > 0 && dice.chance(0.05)) {
            frameAmbushes--;
        } else {
            return;
        }
        if (!ended && inHandshake && dice.nextBoolean()) {
            world.network.muteWelcomes(sender, duration());
        }
        Node victim = dice.nextBoolean() ? sender : receiver;
        Node other = victim.equals(sender) ? receiver : sender;
        world.timeline.after(dice.scaled(1, 10 * MILLISECOND), () -> {
            strike(victim.machine, other.machine);
            world.reachedIf(inHandshake && !victim.isAlive(), Rare.KILLED_DURING_A_HANDSHAKE);
        });
    }

    private void strike(Machine victim, Machine other) {
        if (ended || !victim.isRunning()) {
            return;
        }
        long nanos = duration();
        if (dice.nextBoolean()) {
            world.network.echo(victim, nanos + dice.scaled(MILLISECOND, world.plan.timeout()));
        }
        switch (dice.nextInt(world.plan.service() ? 8 : 5)) {
            case 0 -> world.network.cut(victim, other, nanos);
            case 1 -> isolate(victim, nanos);
            case 2, 3 -> {
                world.reachedIf(nanos > 2 * world.plan.timeout(), Rare.PAUSED_UNTIL_FORGOTTEN);
                victim.node.pause(nanos);
            }
            case 4, 5 -> kill(victim, nanos);
            default -> close(victim.node, nanos);
        }
    }

    private void isolate(Machine victim, long nanos) {
        for (Machine other : world.machines) {
            world.network.cut(victim, other, nanos);
            world.network.cut(other, victim, nanos);
        }
    }

    /** Its threads carry on meanwhile, and it may not wait for its callers to have heard. */
    private void close(Node victim, long downtime) {
        long lingering = dice.scaled(MILLISECOND / 10, world.plan.timeout());
        calmFrom = Math.max(calmFrom, world.timeline.now() + lingering + downtime);
        victim.post(() -> {
            victim.membership.beginClosing();
            victim.endpoint.announce(Phase.FINISHED);
            victim.endpoint.connectedRanks().forEach(victim.endpoint::disconnect);
        });
        world.timeline.after(lingering, () -> {
            if (victim.isAlive()) {
                kill(victim.machine, downtime);
            }
        });
    }

    private void kill(Machine victim, long downtime) {
        world.reachedIf(victim.rank < 0 && victim.node.isInCall(), Rare.CLIENT_KILLED_IN_A_CALL);
        String address = victim.node.address();
        victim.kill();
        if (!world.plan.service()) {
            return;
        }
        boolean isSeed = world.seeds.contains(address);
        boolean moves = !isSeed && dice.nextBoolean();
        if (moves) {
            vacated.add(address);
        }
        world.timeline.after(downtime, () -> {
            world.reachedIf(isSeed, Rare.SEED_RESTARTED);
            world.reachedIf(moves && victim.rank >= 0, Rare.RANK_MOVED);
            if (moves && dice.nextBoolean()) {
                world.reachedIf(victim.rank >= 0 && world.plan.hosts() == 1, Rare.RANK_LEFT_A_SHARED_HOST);
                victim.host = world.newHost();
            }
            victim.start(moves ? anotherAddress() : address);
        });
    }

    /** As where a scheduler hands addresses out, one that a process has left may pass to another. */
    private String anotherAddress() {
        return vacated.size() > 1 ? vacated.removeFirst() : world.newAddress();
    }

    private long duration() {
        long timeout = world.plan.timeout();
        long nanos = dice.nextBoolean() ? dice.scaled(MILLISECOND, timeout) : dice.nextLong(timeout / 2, 3 * timeout);
        calmFrom = Math.max(calmFrom, world.timeline.now() + nanos);
        return nanos;
    }

    private Machine anyMachine() {
        return dice.pick(world.machines);
    }
}
