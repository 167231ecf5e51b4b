package io.pgas.internal.protocol;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.cluster.Membership;
import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.route.Failures;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calling end of a connection: sends requests in order, matches the replies to them, and notices silence. */
final class Outbound extends Connection {
    final int rank;
    final long number;

    /** The one incarnation of the rank that this connection is with; 0 before the first greeting. */
    long incarnation;

    /** The record of the server, once it has accepted the connection. */
    @Nullable
    RankRecord server;

    private final Backoff retry;
    private final Host host;
    private final Membership membership;
    private final Timer timer;
    private final Queue<Call> unwritten = new CallRing();
    private final Queue<Call> unanswered = new CallRing();

    /** The subscriptions that the server has accepted, by number. They may last, so they do not count as calls that wait. */
    private final Map<Long, Call> subscribed = new LinkedHashMap<>();

    /** The {@linkplain Messages#DEFERRED deferred} calls that have been written, by number. They too may last. */
    private final Map<Long, Call> deferred = new LinkedHashMap<>();

    private long deferredCount;
    private final Stream.Taker inPlace = this::takeResult;

    private boolean established;
    private boolean dismissed;
    private long lastProgress;
    private long lastKeepAlive;

    Outbound(long id, int rank, long number, Host host, Membership membership, Timer timer, Budget budget) {
        super(Frames.REQUESTS, id, budget);
        this.rank = rank;
        this.number = number;
        this.host = host;
        this.membership = membership;
        this.timer = timer;
        this.retry = new Backoff(timer);
        this.lastProgress = timer.now();
    }

    void submit(Call call) {
        if (!hasCalls() && established) {
            onProgress();
        }
        unwritten.add(call);
    }

    /** Inherits the calls and the deadline of a connection that was never established, and so has sent nothing. */
    void takeOver(Outbound abandoned) {
        address = abandoned.address;
        lastProgress = abandoned.lastProgress;
        unwritten.addAll(abandoned.unwritten);
    }

    boolean hasCalls() {
        return !unanswered.isEmpty()
                || !unwritten.isEmpty()
                || (!deferred.isEmpty() && stream.unacknowledgedBytes() > 0);
    }

    /** Tells the same without the deferred calls, which a holder never stops making. */
    boolean hasOrderedCalls() {
        return !unanswered.isEmpty() || unwritten.stream().anyMatch(call -> call.handler != Messages.DEFERRED);
    }

    long requestsWaiting() {
        return unanswered.stream().filter(call -> !call.isMarker()).count()
                + unwritten.stream().filter(call -> !call.isMarker()).count();
    }

    /** Tells whether the server, a rank of a service, has closed and will apply nothing more. */
    boolean isDismissed() {
        return dismissed;
    }

    void establish(RankRecord accepter) {
        server = accepter;
        established = true;
        onProgress();
    }

    void onFrame(ByteBuffer frame) {
        if (stream.onFrame(frame, inPlace)) {
            onProgress();
        } else if (!hasCalls() || stream.isWaitingForMemory()) {
            // With calls waiting, a peer that talks but gets nowhere must still run into the deadline. A line for
            // memory moves.
            lastProgress = timer.now();
        }
    }

    long nanosWithoutProgress() {
        return timer.since(lastProgress);
    }

    /**
     * Tells whether to probe now: eagerly while calls wait, and otherwise every {@code keepAliveNanos} once the peer has been
     * silent for {@code peaceNanos}.
     */
    boolean isProbeDue(long keepAliveNanos, long peaceNanos) {
        if (hasCalls() || !established) {
            return retry.isDue();
        }
        // On a common beat, so that one wake-up serves every connection.
        long beat = timer.now() - timer.now() % keepAliveNanos;
        boolean due = beat > lastKeepAlive && nanosWithoutProgress() >= peaceNanos;
        lastKeepAlive = beat;
        timer.wakeIn(keepAliveNanos - timer.since(beat));
        return due;
    }

    @Override
    boolean isEstablished() {
        return established;
    }

    @Override
    void exchangeMessages() {
        while (stream.hasMessage()) {
            int kind = stream.nextKind();
            OutOfMemoryError shortage = stream.nextShortage();
            ByteBuffer body = stream.takeBody();
            switch (kind) {
                case Messages.RESULT -> {
                    if (answered().handler == Messages.SUBSCRIBE) {
                        subscribed.put(body.getLong(), answered());
                    } else if (shortage == null) {
                        answered().succeed(body);
                    } else {
                        answered().loseReply(shortage);
                    }
                    unanswered.remove();
                }
                case Messages.FAILURE -> {
                    answered().fail(Failures.decode(body));
                    unanswered.remove();
                }
                case Messages.ADVANCED -> host.onAdvanced(rank, Objects.checkIndex(body.get(), EventCounts.COUNT));
                case Messages.LATE, Messages.LATE_FAILURE -> onLate(kind, body, shortage);
                case Messages.WOKEN -> onWoken(body);
                case Messages.PHASE -> onPhase(Phase.of(body.get()));
                default -> throw new IllegalArgumentException("unknown kind of reply " + kind);
            }
            passMarkers();
        }
        while (!unwritten.isEmpty()
                && (established || unwritten.element().isMarker())
                && stream.unacknowledgedBytes() < 2 * stream.sendWindow()
                && (unwritten.element().rest == null || mayWritePiece())) {
            Call call = unwritten.element();
            if (call.handler == Messages.DEFERRED) {
                writeDeferred(call);
            } else if (call.isMarker() || write(call)) {
                unanswered.add(call);
            }
            unwritten.remove();
        }
        passMarkers();
    }

    /**
     * Tells whether the next call carries a piece of memory, and may be written. That waits until it can leave at once, so that it
     * has a frame to itself where it fits in one, and neither end need copy it.
     */
    boolean mayWritePiece() {
        Call next = unwritten.peek();
        return next != null && next.rest != null && stream.isClearFor(next.request.remaining() + next.rest.byteSize());
    }

    /**
     * Fails every call. One whose request never went out whole cannot have been applied. Nor can one that a server has left
     * unanswered when it closed, unless it is deferred: its answer may have been waiting for a commit.
     */
    void failCalls(String reason) {
        failCalls(call -> {
            boolean inDoubt = stream.hasSent(call.end) && (!dismissed || call.handler == Messages.DEFERRED);
            return new RankUnavailableException(rank, inDoubt ? Outcome.UNKNOWN : Outcome.NOT_APPLIED, reason);
        });
    }

    /** A call stays listed until it has been told, here and everywhere, so that none is forgotten if an error cuts this short. */
    void failCalls(Function<Call, RuntimeException> failure) {
        stream.returnLoans();
        for (Queue<Call> calls : List.of(unanswered, unwritten)) {
            for (Call call = calls.peek(); call != null; call = calls.peek()) {
                call.fail(failure.apply(call));
                calls.remove();
            }
        }
        for (Map<Long, Call> numbered : List.of(subscribed, deferred)) {
            for (Iterator<Call> calls = numbered.values().iterator(); calls.hasNext(); calls.remove()) {
                Call call = calls.next();
                call.fail(failure.apply(call));
            }
        }
    }

    /** Hands a long result to its call where it lies in its frame. Anything unusual goes through the queue. */
    private boolean takeResult(int kind, ByteBuffer body) {
        Call call = unanswered.peek();
        if (kind != Messages.RESULT
                || call == null
                || call.isMarker()
                || call.handler == Messages.SUBSCRIBE
                || !stream.isAcknowledged(call.end)) {
            return false;
        }
        call.succeed(body);
        unanswered.remove();
        passMarkers();
        return true;
    }

    /** Only an acknowledgement ends the loan of a call's memory, and a correct peer's reply brings one. */
    private Call answered() {
        Call call = unanswered.element();
        if (call.rest != null && !stream.isAcknowledged(call.end)) {
            throw new IllegalArgumentException("a reply has come before its request was acknowledged");
        }
        return call;
    }

    /** Puts a call's request into the stream, or fails the call and returns false. */
    private boolean write(Call call) {
        try {
            call.completion.onSending();
            call.end = call.rest == null
                    ? stream.send(call.handler, call.request)
                    : stream.send(call.handler, call.request, call.rest);
            return true;
        } catch (RuntimeException | Error failure) {
            call.loseRequest(failure);
            return false;
        }
    }

    private void writeDeferred(Call call) {
        deferred.put(deferredCount, call);
        if (write(call)) {
            deferredCount++;
        } else {
            deferred.remove(deferredCount);
        }
    }

    private void onLate(int kind, ByteBuffer body, @Nullable OutOfMemoryError shortage) {
        long number = body.getLong();
        Call call = deferred.get(number);
        if (call == null) {
            throw new IllegalArgumentException("a late reply to no call");
        }
        if (kind == Messages.LATE_FAILURE) {
            call.fail(Failures.decode(body));
        } else if (shortage == null) {
            call.succeed(body);
        } else {
            call.loseReply(shortage);
        }
        deferred.remove(number);
    }

    private void onWoken(ByteBuffer body) {
        long number = body.getLong();
        Call call = subscribed.get(number);
        // A server that ran out of memory while accepting a subscription has refused it, and may wake it all the same.
        if (call != null) {
            call.succeed(body);
            subscribed.remove(number);
        }
    }

    private void onPhase(Phase phase) {
        if (phase == Phase.FINISHED && server != null && server.service()) {
            dismissed = true;
            timer.wakeIn(0);
        }
        membership.onPhase(rank, phase);
    }

    private void passMarkers() {
        for (Call call = unanswered.peek(); call != null && call.isMarker(); call = unanswered.peek()) {
            call.succeed(call.request);
            unanswered.remove();
        }
    }

    private void onProgress() {
        lastProgress = timer.now();
        retry.restart();
    }
}
