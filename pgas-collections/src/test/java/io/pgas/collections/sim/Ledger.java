package io.pgas.collections.sim;

import static io.pgas.collections.sim.Timeline.MILLISECOND;
import static io.pgas.internal.protocol.FramePeek.WINDOW_BYTES;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ToIntFunction;

/** Watches the calls from one process to one rank: their order, their deadline, and the memory that they tie up. */
final class Ledger {
    private static final long SLACK_NANOS = 5 * MILLISECOND;

    /** Each end may go past its windows by one message, and the workloads send none longer than this. */
    private static final int MESSAGE_BYTES = 65 << 10;

    final Node caller;
    final int rank;

    private final World world;
    private final Deque<TracedCall> open = new ArrayDeque<>();
    private TracedCall lastGivenUp;
    private long lastHeard;

    Ledger(World world, Node caller, int rank) {
        this.world = world;
        this.caller = caller;
        this.rank = rank;
    }

    boolean hasOpenCalls() {
        return !open.isEmpty();
    }

    void onSubmitted(TracedCall call) {
        open.add(call);
    }

    void onSending() {
        int unserved = total(TracedCall::unservedBytes);
        world.reachedIf(unserved >= 2 * WINDOW_BYTES, Rare.REQUESTS_HELD_BACK);
        Violation.unless(
                unserved <= 3 * WINDOW_BYTES + 2 * MESSAGE_BYTES, "bounded: %s buffers %d bytes", caller, unserved);
    }

    /** A rank is one caller through all its incarnations, so this is also the check that a new one fences the old off. */
    void onApplying(TracedCall call) {
        Object identity = caller.rank() < 0 ? caller : caller.machine;
        int last = world.recordApplied(identity, rank, call.number);
        Violation.unless(last < call.number, "order: %s was applied after call %d", call, last);
        world.reachedIf(
                lastGivenUp != null && lastGivenUp.isInDoubt() && lastGivenUp.number < call.number, Rare.FENCED_OFF);
        int uncollected = total(TracedCall::uncollectedBytes);
        world.reachedIf(uncollected + MESSAGE_BYTES >= 2 * WINDOW_BYTES, Rare.SERVING_HELD_BACK);
        Violation.unless(
                uncollected <= 2 * WINDOW_BYTES + MESSAGE_BYTES,
                "bounded: rank %d buffers %d bytes",
                rank,
                uncollected);
    }

    void onEnded(TracedCall call) {
        TracedCall oldest = open.remove();
        Violation.unless(oldest.equals(call), "order: %s ended before %s", call, oldest);
    }

    void onGivenUp(TracedCall call) {
        lastGivenUp = call;
    }

    void onHeard() {
        lastHeard = caller.awake();
    }

    void checkDeadline() {
        TracedCall oldest = open.peek();
        if (oldest != null) {
            long silence = caller.awake() - Math.max(oldest.submitted, lastHeard);
            if (silence > world.plan.timeout() + SLACK_NANOS) {
                throw new Violation("deadline: " + oldest + " still waits after " + silence + " ns of silence");
            }
        }
    }

    private int total(ToIntFunction<TracedCall> bytes) {
        int total = 0;
        for (TracedCall call : open) {
            total += bytes.applyAsInt(call);
        }
        return total;
    }
}
