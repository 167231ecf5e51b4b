package io.pgas.internal.protocol;

import io.pgas.internal.cluster.Phase;
import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.route.Failures;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The serving end of a connection: applies each request once, in order, and keeps its reply until that is acknowledged. */
final class Inbound extends Connection {
    /** Serving pauses while a caller has so many windows still to collect, which bounds what it can make the server hold. */
    private static final int MOST_UNCOLLECTED_WINDOWS = 2;

    /** The limit in bytes while the budget is tight. It is the least that a caller acknowledges without being asked. */
    private static final int LEAST_UNCOLLECTED_BYTES = Stream.WINDOW_BYTES / 4;

    /** The first replies to a long run of requests leave early, so that the caller works while the rest are served. */
    private static final int MOST_REQUESTS_AT_ONCE = 64;

    final RankRecord caller;
    long lastHeard;

    /** Whether the host has been told of the silence that began at {@link #lastHeard}. */
    boolean silenceIsReported;

    private final int ownRank;
    private final Host host;
    private final IntFunction<Handler> handlers;
    private final Consumer<Connection> attention;
    private final Backoff noticeProbes;

    /** The ticket being watched on each event count, or 0: tickets are odd. */
    private final int[] tickets = new int[EventCounts.COUNT];

    private final Stream.Taker inPlace = this::serveIfAllowed;
    private long served;
    private long deferred;
    private long counted;
    private boolean dismissed;

    /** Where the latest notice ends in the stream. */
    private long noticeEnd;

    /** Stays set if an error leaves a request unanswered. Serving on could repeat it, or give it another's reply. */
    private boolean owesReply;

    Inbound(
            long id,
            RankRecord caller,
            int ownRank,
            Host host,
            Consumer<Connection> attention,
            Timer timer,
            Budget budget) {
        super(Frames.REPLIES, id, budget);
        this.caller = caller;
        this.ownRank = ownRank;
        this.host = host;
        this.handlers = host.handlers();
        this.attention = attention;
        this.noticeProbes = new Backoff(timer);
        this.address = caller.address();
    }

    void announce(Phase phase) {
        // A service applies nothing after this notice, so the caller knows the fate of every ordered call
        // that is still unanswered.
        dismissed = caller.service() && phase == Phase.FINISHED;
        notice(Messages.PHASE, phase.code());
    }

    /** Sets this aside until its caller is heard again. */
    void suspend() {
        dormant = true;
        account.cancelReservations();
        stream.trim();
    }

    /** Takes a frame of the stream. A long request that has one to itself is served where it lies, which saves a copy. */
    void onFrame(ByteBuffer frame) {
        stream.onFrame(frame, inPlace);
    }

    /** Tells whether to probe for a notice that may have been lost. Its caller may have no call open, and so not ask soon. */
    boolean isProbeDue() {
        return !stream.isAcknowledged(noticeEnd) && noticeProbes.isDue();
    }

    /** Returns how many requests have been served since this was last asked. */
    long countServed() {
        long count = served - counted;
        counted = served;
        return count;
    }

    @Override
    boolean isEstablished() {
        return true;
    }

    @Override
    void exchangeMessages() {
        long first = served;
        long last = served + MOST_REQUESTS_AT_ONCE;
        long prefetched = served;
        while (mayServe() && stream.hasMessage()) {
            // A long reply leaves while it is still in the cache.
            if (served == last || (served > first && stream.hasFullFrame())) {
                attention.accept(this);
                return;
            }
            int handler = stream.nextKind();
            if (served == prefetched) {
                prefetched += prefetch(handler, (int) (last - served));
            }
            if (!serve(handler, stream.peekBody(), stream.nextShortage())) {
                return;
            }
            stream.removeMessage();
        }
    }

    private boolean mayServe() {
        int uncollected = stream.unacknowledgedBytes();
        return !dismissed
                && !owesReply
                && !account.replying.isBlocked()
                && (uncollected < LEAST_UNCOLLECTED_BYTES
                        || (uncollected < MOST_UNCOLLECTED_WINDOWS * stream.sendWindow()
                                && !account.budget().isTight()));
    }

    private boolean serveIfAllowed(int handler, ByteBuffer request) {
        return mayServe() && serve(handler, request, null);
    }

    /** Applies and answers a request, or returns false if that must wait, with no effect so far, for room for its reply. */
    private boolean serve(int handler, ByteBuffer request, @Nullable OutOfMemoryError shortage) {
        if (handler == Messages.DEFERRED) {
            serveDeferred(request, shortage);
            return true;
        }
        owesReply = true;
        try {
            if (shortage != null) {
                throw shortage;
            }
            ByteBuffer reply = switch (handler) {
                case Messages.WATCH -> watch(request);
                case Messages.SUBSCRIBE -> subscribe(request);
                case Messages.RELAY -> relay(request);
                case Messages.VOID -> throw new IllegalStateException("the source of a copy has been closed");
                default -> apply(handler, request);
            };
            if (reply.remaining() > Route.MAX_MESSAGE_BYTES) {
                throw new IllegalArgumentException("the reply would have " + reply.remaining() + " bytes");
            }
            stream.send(Messages.RESULT, reply);
        } catch (ReplyLimit.Exceeded postponed) {
            account.replying.await(postponed.bytes());
            owesReply = false;
            return false;
        } catch (RuntimeException | Error failure) {
            // Every request gets exactly one reply, or later ones would be matched to the wrong calls.
            stream.send(Messages.FAILURE, Failures.encode(failure, ownRank));
        }
        account.replying.withdraw();
        served++;
        owesReply = false;
        return true;
    }

    private void serveDeferred(ByteBuffer request, @Nullable OutOfMemoryError shortage) {
        long number = deferred++;
        served++;
        try {
            if (shortage != null) {
                throw shortage;
            }
            host.requireShards().serve(request, reply -> push(Messages.LATE, Messages.late(number, reply)));
        } catch (RuntimeException | OutOfMemoryError failure) {
            push(Messages.LATE_FAILURE, Messages.late(number, Failures.encode(failure, ownRank)));
        }
    }

    private ByteBuffer apply(int handler, ByteBuffer request) {
        Handler target = handlers.apply(handler);
        ByteBuffer room = account.budget().replyRoom();
        return account.budget().hasRoomForAnyReply()
                ? target.serve(request, room)
                : ReplyLimit.within(account.replying::mayTake, () -> target.serve(request, room));
    }

    /** Shows a handler the requests for it that come next, and returns how many there are. */
    private int prefetch(int handler, int most) {
        int count = stream.countRun(most);
        if (count > 1 && handler > Messages.WATCH) {
            try {
                handlers.apply(handler).prefetch(count, stream.peekRun());
            } catch (RuntimeException | Error _) {
                // Serving meets the same trouble, and reports it to the call at fault.
            }
        }
        return count;
    }

    private ByteBuffer watch(ByteBuffer request) {
        int event = request.get();
        int ticket = request.getInt();
        if (event < 0 || event >= EventCounts.COUNT || (ticket & 1) == 0) {
            throw new IllegalArgumentException("there is no event count " + event + " with ticket " + ticket);
        }
        if (tickets[event] != ticket) {
            tickets[event] = ticket;
            host.whenAdvanced(event, ticket, () -> {
                if (tickets[event] == ticket) {
                    tickets[event] = 0;
                }
                notice(Messages.ADVANCED, event);
            });
        }
        return Wire.allocate(0);
    }

    private ByteBuffer subscribe(ByteBuffer request) {
        long number = served;
        handlers.apply(request.get()).subscribe(request, othersWait -> {
            host.betweenSteps(() -> push(Messages.WOKEN, Messages.woken(number, othersWait)));
            return !closed && !dormant;
        });
        return Wire.ofLong(number);
    }

    private ByteBuffer relay(ByteBuffer request) {
        handlers.apply(request.get()).subscribe(request, null);
        return Wire.allocate(0);
    }

    private void notice(int kind, int value) {
        push(kind, Messages.notice(value));
    }

    private void push(int kind, ByteBuffer body) {
        if (!closed) {
            noticeEnd = stream.send(kind, body);
            noticeProbes.restart();
            attention.accept(this);
        }
    }
}
