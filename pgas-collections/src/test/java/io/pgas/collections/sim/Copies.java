package io.pgas.collections.sim;

import io.pgas.InvalidPointerException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.rma.MemoryRequests;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Copies into a fresh segment and back. What was acknowledged is there, and what was not applied has left no byte. */
final class Copies implements Workload {
    private static final int PIECE_BYTES = MemoryRequests.PIECE_BYTES;

    private static final class Copy {
        final Node owner;
        final long pointer;
        final byte[] bytes;

        /** What the segment must hold; null while that is in doubt. */
        byte[] expected;

        Copy(Node owner, byte[] bytes) {
            this.owner = owner;
            this.pointer = owner.segments.attach(bytes.length).pointer().bits();
            this.bytes = bytes;
        }
    }

    private final World world;
    private final List<Copy> copies = new ArrayList<>();

    /** Long copies take most of a run's time, and the more so the shorter its frames are. */
    private long spareBytes;

    Copies(World world) {
        this.world = world;
        this.spareBytes = Math.min(300L * world.plan.frameBytes(), 2 << 20);
    }

    @Override
    public void operate(Node node) {
        Machine target = world.machines.get(world.dice.nextInt(node.size()));
        if (!target.isRunning()) {
            return;
        }
        Copy copy = new Copy(target.node, randomBytes());
        copies.add(copy);
        Route route = node.route(target.rank);
        try {
            put(route, copy);
            byte[] back = new byte[copy.bytes.length];
            MemoryRequests.copy(route, true, copy.pointer, back);
            Violation.unless(Arrays.equals(back, copy.bytes), "copies: %s read back other bytes than it put", node);
        } catch (InvalidPointerException stale) {
            Violation.unless(!copy.owner.isAlive(), "copies: a live pointer was refused: %s", stale);
        }
    }

    @Override
    public void onStop(Node node) {
        for (Copy copy : copies) {
            if (copy.owner.equals(node) && copy.expected != null) {
                byte[] held = new byte[copy.bytes.length];
                node.heap().access().get(copy.pointer, MemorySegment.ofArray(held));
                Violation.unless(Arrays.equals(held, copy.expected), "copies: %s holds what it should not", node);
            }
        }
    }

    /** Segments go with their owners, so {@link #onStop} has seen them all. */
    @Override
    public void audit(Cluster observer) {}

    private void put(Route route, Copy copy) {
        try {
            MemoryRequests.copy(route, false, copy.pointer, copy.bytes);
            copy.expected = copy.bytes;
        } catch (RankUnavailableException lost) {
            world.reachedIf(copy.bytes.length > PIECE_BYTES, Rare.COPY_CUT_SHORT);
            copy.expected = lost.outcome() == Outcome.NOT_APPLIED ? new byte[copy.bytes.length] : null;
            throw lost;
        }
    }

    private byte[] randomBytes() {
        Dice dice = world.dice;
        int length = (int) dice.scaled(1, 4000) - 1;
        int many = dice.nextInt(PIECE_BYTES, (dice.nextBoolean() ? 3 : 20) * PIECE_BYTES);
        if (many <= spareBytes && dice.chance(0.1)) {
            spareBytes -= many;
            length = many;
        }
        byte[] bytes = new byte[length];
        dice.nextBytes(bytes);
        return bytes;
    }
}
