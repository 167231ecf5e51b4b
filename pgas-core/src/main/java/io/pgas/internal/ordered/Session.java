package io.pgas.internal.ordered;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Failures;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.LinkedList;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * This process's calls to one replicated shard. Each is sent again and again, to whoever is the primary, until it is answered.
 *
 * <p><b>Correctness.</b> Calls are numbered within a session, which an entry of the shard's log opens. A primary runs only the
 * session's next number, and keeps each answer until a later call says that it has arrived. So a call that comes again is answered
 * again, and calls take effect in order. A <i>round</i> sends all open calls to one rank; any refusal or failure ends it.
 *
 * <p>The answer to a call that changed nothing is known only to the primary that gave it. So each sending names the latest epoch that
 * this process knows, and a primary that began later refuses it. A sending that was delayed then cannot run after the call has ended.
 *
 * <p>A call gets a number in another session only if each sending of it has been refused, so that it can never run in the old one.
 * Any other call whose session has gone fails with an unknown outcome. Opening a session ends the last, so a call that was given up
 * cannot take effect after a later one.
 */
final class Session {
    /** A primary ends a session that has been idle for twice this long. */
    private static final long IDLE_NANOS = 60_000_000_000L;

    private static final long NONE = 0;

    private static final class Request {
        final int handler;

        /** Null in a marker, which is not sent. */
        final @Nullable ByteBuffer bytes;

        final Completion completion;
        long sequence;

        /** Whether its owner has been told to stop filling it. That outlasts a session. */
        boolean isSealed;

        /** How many of its sendings have not been refused. */
        int unrefused;

        Request(int handler, @Nullable ByteBuffer bytes, Completion completion) {
            this.handler = handler;
            this.bytes = bytes;
            this.completion = completion;
        }
    }

    private enum State {
        /** No round is under way. */
        WAITING,
        OPENING,
        SENDING,
        /** The session has gone, and the rest of the round's refusals have yet to come. */
        ENDING
    }

    private final int shard;
    private final IntSupplier ranks;
    private final Messenger messenger;
    private final LongSupplier clock;
    private final long timeoutNanos;

    @SuppressWarnings("JdkObsolete") // An ArrayDeque that runs out of memory while it grows loses its elements.
    private final Deque<Request> open = new LinkedList<>();

    private final Watches watches = new Watches();
    private volatile @Nullable Lead lead;
    private State state = State.WAITING;
    private long round;
    private int unansweredInRound;
    private long id = NONE;
    private long endedId = NONE;
    private long lastSequence;
    private long answered;
    private long lastProgress;
    private boolean owesAcknowledgement;
    private String trouble = "";
    private volatile long silenceNanos;

    Session(int shard, IntSupplier ranks, Messenger messenger, LongSupplier clock, long timeoutNanos) {
        this.shard = shard;
        this.ranks = ranks;
        this.messenger = messenger;
        this.clock = clock;
        this.timeoutNanos = timeoutNanos;
    }

    void submit(int handler, ByteBuffer bytes, Completion completion) {
        boolean first = open.isEmpty();
        if (first) {
            if (clock.getAsLong() - lastProgress > IDLE_NANOS) {
                endSession();
            }
            lastProgress = clock.getAsLong();
        }
        Request request = new Request(handler, bytes, completion);
        open.add(request);
        if (state == State.SENDING) {
            send(request);
        } else if (first) {
            startRound();
        }
    }

    void mark(Completion completion) {
        open.add(new Request(0, null, completion));
        passMarkers();
    }

    void watch(ByteBuffer condition, boolean subscribes, Completion completion) {
        messenger.send(primary(), ShardMessages.watch(shard, subscribes, condition), watches.add(completion));
    }

    boolean hasWatches() {
        return !watches.isEmpty();
    }

    boolean hasCalls() {
        return !open.isEmpty();
    }

    long silenceNanos() {
        return silenceNanos;
    }

    boolean isBusy() {
        return !open.isEmpty() || owesAcknowledgement;
    }

    void onTimer() {
        long silence = open.isEmpty() ? 0 : clock.getAsLong() - lastProgress;
        silenceNanos = silence;
        if (silence >= timeoutNanos) {
            String reason = "is the last known primary of shard " + shard + ", which has not answered within "
                    + timeoutNanos / 1_000_000 + " ms (PGAS_TIMEOUT)" + trouble
                    + "; see with 'pgas status' which of its copies are missing";
            failAll(inDoubt -> unavailable(inDoubt, reason));
        } else if (!open.isEmpty() && state == State.WAITING) {
            startRound();
        } else if (open.isEmpty() && owesAcknowledgement) {
            owesAcknowledgement = false;
            messenger.send(
                    primary(),
                    new ShardMessages.Call(id, 0, answered, 0, Wire.allocate(0)).encode(shard, epoch()),
                    Completion.IGNORED);
        }
    }

    /** Takes word of a primary. */
    void learn(Lead heard) {
        if (heard.epoch() <= epoch()) {
            return;
        }
        boolean moved = heard.rank() != primary();
        lead = heard;
        if (moved) {
            watches.failAll(unavailable(false, "has become the primary of shard " + shard));
            endRound();
        }
        if (state == State.WAITING && !open.isEmpty()) {
            startRound();
        }
    }

    /** Gives up every call and subscription. */
    void close(RuntimeException failure) {
        failAll(_ -> failure);
        watches.failAll(failure);
    }

    /** Gives up every call. A call stays listed until it has been told, so that none is forgotten if an error cuts this short. */
    private void failAll(Function<Boolean, RuntimeException> failureGivenDoubt) {
        endSession();
        for (Request request = open.peek(); request != null; request = open.peek()) {
            request.completion.failed(failureGivenDoubt.apply(request.unrefused > 0));
            open.remove();
            passMarkers();
        }
        silenceNanos = 0;
    }

    private void startRound() {
        if (id == NONE) {
            state = State.OPENING;
            messenger.send(primary(), ShardMessages.open(shard, epoch(), endedId), new Sending(null));
            return;
        }
        state = State.SENDING;
        for (Request request : open) {
            send(request);
        }
    }

    private void send(Request request) {
        if (request.bytes != null) {
            if (!request.isSealed) {
                request.isSealed = true;
                request.completion.onSending();
            }
            if (request.sequence == 0) {
                request.sequence = ++lastSequence;
            }
            ByteBuffer call = new ShardMessages.Call(id, request.sequence, answered, request.handler, request.bytes)
                    .encode(shard, epoch());
            request.unrefused++;
            unansweredInRound++;
            owesAcknowledgement = false;
            messenger.send(primary(), call, new Sending(request));
        }
    }

    private void endRound() {
        round++;
        unansweredInRound = 0;
        state = State.WAITING;
    }

    private void endSession() {
        endRound();
        endedId = id == NONE ? endedId : id;
        id = NONE;
        owesAcknowledgement = false;
    }

    /** Goes on in a new session with the calls that certainly did not run in the old. */
    private void replaceSession() {
        String reason = "is the primary of shard " + shard + ", and cannot tell whether a call was applied, because"
                + " its copy has restarted or this process was silent for minutes";
        endSession();
        for (var each = open.iterator(); each.hasNext(); ) {
            Request request = each.next();
            request.sequence = 0;
            if (request.unrefused > 0) {
                request.completion.failed(unavailable(true, reason));
                each.remove();
            }
        }
        passMarkers();
        if (!open.isEmpty()) {
            startRound();
        }
    }

    private void passMarkers() {
        for (Request first = open.peek(); first != null && first.bytes == null; first = open.peek()) {
            first.completion.succeeded(Wire.allocate(0));
            open.remove();
        }
    }

    private long epoch() {
        return lead == null ? 0 : lead.epoch();
    }

    int primary() {
        Lead known = lead;
        return known == null ? shard % ranks.getAsInt() : known.rank();
    }

    private RankUnavailableException unavailable(boolean inDoubt, String reason) {
        return new RankUnavailableException(primary(), inDoubt ? Outcome.UNKNOWN : Outcome.NOT_APPLIED, reason);
    }

    /** One sending of a call, or of the request for a session. */
    private final class Sending implements Completion {
        private final @Nullable Request request;
        private final long sentInRound = round;
        private boolean isRefused;

        Sending(@Nullable Request request) {
            this.request = request;
        }

        @Override
        public void succeeded(ByteBuffer reply) {
            int kind = Wire.getByte(reply);
            if (kind == ShardMessages.ELSEWHERE || kind >= ShardMessages.BUSY) {
                onRefused();
            }
            if (sentInRound != round) {
                return;
            }
            unansweredInRound--;
            if (kind == ShardMessages.NO_SESSION) {
                state = State.ENDING;
                if (unansweredInRound == 0) {
                    replaceSession();
                }
            } else if (kind == ShardMessages.ELSEWHERE || kind == ShardMessages.DEPOSED) {
                endRound();
                learn(Lead.read(reply));
            } else if (kind == ShardMessages.BUSY || state == State.ENDING) {
                endRound();
            } else if (request == null) {
                onOpened(kind, reply);
            } else if (request.equals(open.peek())) {
                onAnswered(request, kind, reply);
            } else {
                // An earlier answer has gone astray.
                endRound();
            }
        }

        @Override
        public void failed(RuntimeException failure) {
            if (failure instanceof RankUnavailableException lost && lost.outcome() == Outcome.NOT_APPLIED) {
                onRefused();
            }
            if (sentInRound == round) {
                trouble = " (" + failure.getMessage() + ")";
                endRound();
            }
        }

        /** Counts once, though a completion that throws is told again. */
        private void onRefused() {
            if (request != null && !isRefused) {
                isRefused = true;
                request.unrefused--;
            }
        }

        private void onOpened(int kind, ByteBuffer reply) {
            if (kind == ShardMessages.FAILURE) {
                RuntimeException failure = Failures.decode(reply);
                failAll(_ -> failure);
                return;
            }
            id = Wire.getLong(reply);
            lastSequence = 0;
            answered = 0;
            endRound();
            startRound();
        }

        private void onAnswered(Request call, int kind, ByteBuffer reply) {
            answered = call.sequence;
            lastProgress = clock.getAsLong();
            silenceNanos = 0;
            trouble = "";
            // Every copy would otherwise keep a long answer until the next call.
            owesAcknowledgement = reply.remaining() > ReplyLimit.SHORT_BYTES;
            try {
                if (kind == ShardMessages.RESULT) {
                    call.completion.succeeded(reply);
                } else {
                    call.completion.failed(Failures.decode(reply));
                }
            } finally {
                open.remove();
            }
            passMarkers();
        }
    }
}
