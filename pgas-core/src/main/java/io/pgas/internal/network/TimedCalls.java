package io.pgas.internal.network;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.ExpiryHandler;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.RequestExpiredException;
import io.pgas.internal.route.Route;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls on one route that have a {@link Deadline}. Four rules keep a call that is given up from having an effect:
 *
 * <ol>
 *   <li>Nothing is sent to a rank that is known to be silent.
 *   <li>A request that has not left yet is withdrawn.
 *   <li>A request expires before its caller gives up, so an owner that was paused refuses it.
 *   <li>If it was applied and only the reply was late, that goes to the call's undo. Later calls wait for this, to keep the order.
 * </ol>
 *
 * A request with no undo that has left is given up later, and with an unknown outcome. To make that rare, it is preceded by a ping
 * if the rank has not answered lately.
 */
final class TimedCalls {
    /** Less than any grace period. */
    private static final long VALID_MILLIS = 250;

    /** A longer request is not copied in order to expire, and may well take longer than that to arrive. */
    private static final int MOST_EXPIRING_BYTES = 64 << 10;

    /** A rank has answered lately within this many round trips, so that pings take little of a caller's time. */
    private static final int RECENT_TRIPS = 100;

    /** Less than any grace period, so a rank that some call has found silent is always pinged. */
    private static final long LONGEST_RECENT_NANOS = 250_000_000;

    /** A pause of this process looks like silence until the network has been read again. */
    private static final long LEAST_OVERTIME_IN_DOUBT_NANOS = 200_000_000;

    /** How long a call may go on past its deadline while the rank is busy but not silent, at first. */
    private static final long BUSY_OVERTIME_NANOS = 2_000_000_000;

    /** A long request has further time, as if it went at a megabyte a second. */
    private static final long NANOS_PER_BYTE = 1000;

    private enum State {
        QUEUED,
        SENT,
        ENDED,
        WITHDRAWN,
        ABANDONED
    }

    private final int rank;
    private final NetworkRoute route;
    private final Progress progress;

    /** How many abandoned calls may yet have to be undone. */
    private final AtomicInteger unsettled = new AtomicInteger();

    // Estimates. A race costs a round trip at most.
    private volatile long clockOffsetMillis;
    private volatile long tripNanos;
    private volatile long lastAnswer = System.nanoTime();

    /** Doubles when a long reply comes too late, or on a slow link a short timeout would never get a long element. */
    private volatile long busyOvertimeNanos = BUSY_OVERTIME_NANOS;

    TimedCalls(int rank, NetworkRoute route, Progress progress) {
        this.rank = rank;
        this.route = route;
        this.progress = progress;
    }

    /** Waits until the calls that were given up have been undone. */
    void awaitSettled() {
        if (hasUnsettled()) {
            ping(Deadline.after(Long.MAX_VALUE));
        }
    }

    boolean hasUnsettled() {
        return unsettled.get() != 0;
    }

    ByteBuffer call(int handler, ByteBuffer request, Deadline deadline, @Nullable Consumer<ByteBuffer> undo) {
        long overtime = 0;
        for (long validMillis = VALID_MILLIS + 2 * tripNanos / 1_000_000; ; validMillis *= 2) {
            if (silenceNanos() >= deadline.graceNanos() || (deadline.isTimed() && overtime >= busyOvertimeNanos)) {
                throw new DeadlineExceededException(rank);
            }
            if (hasUnsettled() || (undo == null && !hasAnsweredLately())) {
                ping(deadline);
            }
            route.count(request.remaining());
            if (request.remaining() > MOST_EXPIRING_BYTES) {
                // Withdrawing empties the buffer, which the caller may be using for another rank by then.
                return new Attempt(request.duplicate(), deadline, undo).run(handler);
            }
            long sentMillis = System.currentTimeMillis() + clockOffsetMillis;
            Attempt attempt =
                    new Attempt(ExpiryHandler.request(sentMillis, validMillis, handler, request), deadline, undo);
            try {
                return attempt.run(ExpiryHandler.ID);
            } catch (RequestExpiredException expired) {
                overtime += attempt.overtime;
                clockOffsetMillis = expired.ownerMillis() - System.currentTimeMillis();
            }
        }
    }

    private void ping(Deadline deadline) {
        try {
            new Attempt(ExpiryHandler.ping(), deadline, Route.NOTHING_TO_UNDO).run(ExpiryHandler.ID);
        } catch (RankUnavailableException lost) {
            // The caller's own request has not been sent.
            String reason = String.valueOf(lost.getMessage()).replaceFirst("^rank \\d+ ", "");
            throw new RankUnavailableException(lost.rank(), Outcome.NOT_APPLIED, reason);
        }
    }

    private boolean hasAnsweredLately() {
        return System.nanoTime() - lastAnswer < Math.min(RECENT_TRIPS * tripNanos, LONGEST_RECENT_NANOS);
    }

    private long silenceNanos() {
        return progress.endpoint().silenceNanos(rank);
    }

    /** One request. Its caller and the network's thread race for its state. */
    private final class Attempt implements Completion {
        private final ByteBuffer request;
        private final int requestBytes;
        private final Deadline deadline;
        private final @Nullable Consumer<ByteBuffer> undo;
        private final Reply reply = Reply.sleepingIn(this::sleep);
        private final AtomicReference<State> state = new AtomicReference<>(State.QUEUED);

        /** The wait past the deadline. It is counted in parks, so that a pause of this process is not held against the rank. */
        private long overtime;

        Attempt(ByteBuffer request, Deadline deadline, @Nullable Consumer<ByteBuffer> undo) {
            this.request = request;
            this.requestBytes = request.remaining();
            this.deadline = deadline;
            this.undo = undo;
        }

        ByteBuffer run(int handler) {
            long start = System.nanoTime();
            route.start(handler, request, null, this);
            try {
                ByteBuffer result = route.await(reply);
                onAnswered(start);
                return result;
            } catch (RequestExpiredException expired) {
                // Without this, requests on a slow link would expire in every call.
                onAnswered(start);
                throw expired;
            }
        }

        private void onAnswered(long start) {
            long now = System.nanoTime();
            // One slow reply says little about the next.
            tripNanos = Math.min(now - start, 2 * tripNanos + 1_000_000);
            lastAnswer = now;
        }

        @Override
        public void onSending() {
            if (!state.compareAndSet(State.QUEUED, State.SENT)) {
                // Every handler refuses an empty request, or does nothing.
                request.limit(request.position());
            }
        }

        @Override
        public void succeeded(ByteBuffer result) {
            switch (state.getAndSet(State.ENDED)) {
                case QUEUED, SENT -> reply.succeeded(result);
                case ABANDONED -> settle(result);
                case WITHDRAWN, ENDED -> {}
            }
        }

        @Override
        public void failed(RuntimeException failure) {
            switch (state.getAndSet(State.ENDED)) {
                case QUEUED, SENT, ENDED -> reply.failed(failure);
                case ABANDONED -> {
                    unsettled.decrementAndGet();
                    if (mayHaveTaken(failure)) {
                        System.getLogger("io.pgas")
                                .log(
                                        Level.WARNING,
                                        "rank " + progress.endpoint().servingRank(rank)
                                                + " never answered a call that was given up."
                                                + " If it applied that just before it fell silent, a queue has lost an"
                                                + " element, or a job or a lock waits for the end of its lease");
                    }
                }
                case WITHDRAWN -> {}
            }
        }

        @SuppressWarnings("ReferenceEquality") // That very constant.
        private boolean mayHaveTaken(RuntimeException failure) {
            return undo != null
                    && undo != Route.NOTHING_TO_UNDO
                    && failure instanceof RankUnavailableException lost
                    && lost.outcome() == Outcome.UNKNOWN;
        }

        private void settle(ByteBuffer result) {
            if (result.remaining() * NANOS_PER_BYTE > busyOvertimeNanos) {
                busyOvertimeNanos *= 2;
            }
            try {
                if (undo != null) {
                    undo.accept(result);
                }
            } finally {
                unsettled.decrementAndGet();
            }
        }

        private void sleep() {
            try {
                while (!reply.isDone()) {
                    boolean late = deadline.hasPassed();
                    if (late && overtime > 0 && giveUp()) {
                        return;
                    }
                    deadline.park();
                    overtime += late ? Deadline.OVERTIME_PARK_NANOS : 0;
                }
            } finally {
                deadline.restoreInterrupt();
            }
        }

        /** Fails the reply if it is time to, and tells whether it did. */
        private boolean giveUp() {
            long silence = silenceNanos();
            if (state.get() == State.QUEUED) {
                if (Math.max(silence, overtime) < deadline.graceNanos()
                        || !state.compareAndSet(State.QUEUED, State.WITHDRAWN)) {
                    return false;
                }
                reply.failed(new DeadlineExceededException(rank));
                return true;
            }
            boolean due = undo == null
                    ? silence >= deadline.graceNanosInDoubt() && overtime >= LEAST_OVERTIME_IN_DOUBT_NANOS
                    : Math.max(silence, deadline.isInterrupted() ? overtime : 0) >= deadline.graceNanos();
            // Bytes may be flowing, and the call still be far behind others.
            due |= deadline.isTimed() && overtime >= busyOvertimeNanos + requestBytes * NANOS_PER_BYTE;
            if (!due || !abandon()) {
                return false;
            }
            reply.failed(
                    undo != null
                            ? new DeadlineExceededException(rank)
                            : new RankUnavailableException(
                                    progress.endpoint().servingRank(rank),
                                    Outcome.UNKNOWN,
                                    "has not answered a request for " + Math.max(silence, overtime) / 1_000_000
                                            + " ms, and may be stopped, cut off or overloaded"));
            return true;
        }

        private boolean abandon() {
            unsettled.incrementAndGet();
            boolean abandoned = state.compareAndSet(State.SENT, State.ABANDONED);
            if (!abandoned) {
                unsettled.decrementAndGet();
            }
            return abandoned;
        }
    }
}
