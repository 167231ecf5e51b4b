package io.pgas.collections.sim;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/** Watches one call from both ends: it is applied intact and at most once, and what its caller is told is true. */
final class TracedCall implements Completion {
    final int number;
    final long submitted;

    private final World world;
    private final Ledger ledger;
    private final int service;
    private final ByteBuffer request;
    private final Completion completion;
    private final Runnable onEnd;
    private boolean read;
    private boolean applied;
    private boolean ended;
    private Outcome failedAs;
    private ByteBuffer reply;
    private RuntimeException refusal;

    TracedCall(
            World world,
            Ledger ledger,
            int number,
            int service,
            ByteBuffer request,
            Completion completion,
            Runnable onEnd) {
        this.world = world;
        this.ledger = ledger;
        this.number = number;
        this.service = service;
        this.request = request;
        this.completion = completion;
        this.onEnd = onEnd;
        this.submitted = ledger.caller.awake();
    }

    ByteBuffer request() {
        return request;
    }

    boolean hasEnded() {
        return ended;
    }

    boolean isInDoubt() {
        return failedAs == Outcome.UNKNOWN && !applied;
    }

    /** Returns the bytes of the request that are in the caller's stream, or the server's, and not yet served. */
    int unservedBytes() {
        return read && !applied ? request.remaining() : 0;
    }

    int uncollectedBytes() {
        return reply == null ? 0 : reply.remaining();
    }

    /** A marker succeeds without reaching its rank. */
    void expectNoServing() {
        reply = Wire.allocate(0);
    }

    void onServing(Node server, int askedService, ByteBuffer arrived) {
        Violation.unless(!applied, "once: %s was applied twice", this);
        Violation.unless(failedAs != Outcome.NOT_APPLIED, "not applied: %s was applied after all", this);
        boolean intact = askedService == service && arrived.equals(request.slice(0, request.limit() - Integer.BYTES));
        Violation.unless(intact && server.rank() == ledger.rank, "intact: %s reached %s altered", this, server);
        world.reachedIf(ended, Rare.APPLIED_AFTER_ITS_CALLER_GAVE_UP);
        ledger.onApplying(this);
        applied = true;
    }

    void onServed(ByteBuffer served) {
        reply = ByteBuffer.allocate(served.remaining()).put(served.duplicate()).flip();
    }

    void onRefused(RuntimeException thrown) {
        refusal = thrown;
    }

    @Override
    public void onSending() {
        Violation.unless(!read, "once: %s was read twice", this);
        read = true;
        ledger.onSending();
    }

    @Override
    public void succeeded(ByteBuffer arrived) {
        end();
        Violation.unless(reply != null, "once: %s succeeded without having been applied", this);
        Violation.unless(reply.equals(arrived), "intact: %s got another reply than was sent", this);
        completion.succeeded(arrived);
    }

    @Override
    public void failed(RuntimeException failure) {
        if (Violation.hasOccurred()) {
            return;
        }
        end();
        if (failure instanceof RankUnavailableException lost) {
            completion.failed(checked(lost));
            return;
        }
        boolean same = refusal != null && failure.getClass() == refusal.getClass();
        Violation.unless(same, "intact: %s failed with %s, but its service threw %s", this, failure, refusal);
        completion.failed(failure);
    }

    @Override
    public String toString() {
        return "call " + number + " from " + ledger.caller + " to rank " + ledger.rank;
    }

    private RankUnavailableException checked(RankUnavailableException lost) {
        failedAs = world.sabotage == Sabotage.DOUBT_CALLED_NOT_APPLIED ? Outcome.NOT_APPLIED : lost.outcome();
        Violation.unless(!world.plan.gentle(), "progress: %s failed on a sound cluster: %s", this, lost);
        Violation.unless(lost.rank() == ledger.rank, "intact: %s blames another rank: %s", this, lost);
        Violation.unless(!applied || failedAs == Outcome.UNKNOWN, "not applied: %s had been applied", this);
        world.reachedIf(failedAs == Outcome.NOT_APPLIED, Rare.NOT_APPLIED);
        world.reachedIf(read && lost.getMessage().contains("has closed"), Rare.SENT_BUT_DISMISSED);
        world.reachedIf(applied, Rare.UNKNOWN_BUT_APPLIED);
        ledger.onGivenUp(this);
        return lost;
    }

    private void end() {
        Violation.unless(!ended, "once: %s ended twice", this);
        ended = true;
        world.observe(number);
        ledger.onEnded(this);
        onEnd.run();
    }
}
