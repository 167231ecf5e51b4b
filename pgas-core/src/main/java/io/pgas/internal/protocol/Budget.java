package io.pgas.internal.protocol;

import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the Java heap that all of an endpoint's connections use together.
 *
 * <p>A message over {@link ReplyLimit#SHORT_BYTES} is <em>long</em>, and takes room from a {@link Share}, for which it may have to
 * wait. Shorter ones never wait. They pass through the streams' queues, which trade speed for memory while the budget is
 * {@linkplain #isTight tight}.
 *
 * <p>Waiting cannot deadlock, because each {@link Use} has shares of its own, and a holder waits only for a later use: a request
 * for room for its reply, and that reply for room at the caller, where it waits for nothing. Nor can a stalled or slow peer hold the
 * others up: its message is moved off the Java heap, where it can take its time. Only when too much has been moved there is
 * the connection that has been silent for longest closed.
 */
final class Budget {
    /** A peer with a call in flight probes five times a second, so this much silence means that it is stopped or gone. */
    static final long STALL_NANOS = 1_000_000_000;

    /** Longer than one step of the clock, so that a pause of this process alone closes no connection. */
    private static final long EVICTION_NANOS = 3 * STALL_NANOS;

    private static final long REVIEW_NANOS = 100_000_000;

    /** Messages up to this length have shares of their own, so that they do not wait for the longest. */
    private static final int MEDIUM_BYTES = 1 << 20;

    // Fractions of the Java heap. Serving a request takes up to three times its length besides, for a moment.
    private static final int LARGE_DIVISOR = 16;
    private static final int MEDIUM_DIVISOR = 64;
    private static final int QUEUES_DIVISOR = 16;
    private static final int DORMANT_DIVISOR = 32;
    private static final int OFF_HEAP_DIVISOR = 2;

    /** What a long message is being kept for. A request that is being sent costs nothing, since its caller keeps it anyway. */
    enum Use {
        RECEIVING_REQUEST,
        SENDING_REPLY,
        RECEIVING_REPLY
    }

    private final long heapBytes;
    private final Timer timer;
    private final Consumer<Connection> attention;
    private final Consumer<Connection> eviction;

    private final Map<Use, Share> mediumShares = new EnumMap<>(Use.class);
    private final Map<Use, Share> largeShares = new EnumMap<>(Use.class);
    private final List<Share> shares = new ArrayList<>();
    private final Share mediumReplies;
    private final Share largeReplies;
    private final Set<LongMessage> charged = new LinkedHashSet<>();
    private final Set<ByteQueue> grownQueues = new LinkedHashSet<>();
    private @Nullable ByteBuffer replyRoom;
    private long queueBytes;
    private long offHeapBytes;
    private long nextReview;

    /** Sizes a budget for a Java heap. It tells {@code attention} of room for a connection, and has {@code eviction} close one. */
    Budget(long heapBytes, Timer timer, Consumer<Connection> attention, Consumer<Connection> eviction) {
        this.heapBytes = heapBytes;
        this.timer = timer;
        this.attention = attention;
        this.eviction = eviction;
        for (Use use : Use.values()) {
            mediumShares.put(use, new Share(heapBytes / MEDIUM_DIVISOR));
            largeShares.put(use, new Share(heapBytes / LARGE_DIVISOR));
        }
        shares.addAll(mediumShares.values());
        shares.addAll(largeShares.values());
        mediumReplies = share(Use.SENDING_REPLY, MEDIUM_BYTES);
        largeReplies = share(Use.SENDING_REPLY, MEDIUM_BYTES + 1);
    }

    Account open(Connection connection, Use receiving) {
        return new Account(this, receiving, () -> attention.accept(connection), () -> eviction.accept(connection));
    }

    long now() {
        return timer.now();
    }

    Share share(Use use, int bytes) {
        return Objects.requireNonNull((bytes > MEDIUM_BYTES ? largeShares : mediumShares).get(use));
    }

    /** Tells whether a reply of any length could be sent without waiting. */
    boolean hasRoomForAnyReply() {
        return mediumReplies.isOpen() && largeReplies.isOpen();
    }

    /** Returns the cleared buffer in which all connections make their short replies. Sending a reply copies it. */
    ByteBuffer replyRoom() {
        if (replyRoom == null) {
            replyRoom = Wire.allocate(ReplyLimit.SHORT_BYTES);
        }
        return replyRoom.clear();
    }

    /** Tells whether the queues have used up their part. */
    boolean isTight() {
        return queueBytes > heapBytes / QUEUES_DIVISOR;
    }

    /** Returns how much one connection may have in flight on a path with a long delay. */
    long windowBytes() {
        return isTight() ? 0 : heapBytes / QUEUES_DIVISOR / 4;
    }

    /** Returns how much the connections of callers that have long been silent may hold. */
    long dormantLimit() {
        return heapBytes / DORMANT_DIVISOR;
    }

    /** Returns how many bytes of the Java heap are in use. */
    long usedBytes() {
        long used = queueBytes;
        for (Share share : shares) {
            used += share.usedBytes();
        }
        return used;
    }

    /** Notes that a queue, which was charged {@code before} bytes, is now charged {@code after}. */
    void onResized(ByteQueue queue, int before, int after) {
        if (after == 0) {
            grownQueues.remove(queue);
        } else {
            grownQueues.add(queue);
        }
        queueBytes += after - before;
        assert queueBytes >= 0 : "a queue gives back more than it was charged";
        if (isTight()) {
            reviewSoon();
        }
    }

    void charge(LongMessage message, Share share) {
        charged.add(message);
        share.take(message.length());
    }

    void refund(LongMessage message, Share share) {
        if (!charged.remove(message)) {
            return;
        }
        if (message.isOffHeap()) {
            offHeapBytes -= message.length();
        } else {
            share.giveBack(message.length());
        }
    }

    void reviewSoon() {
        timer.wakeIn(Math.max(0, nextReview - timer.now()));
    }

    void onTimer() {
        boolean contended = isTight();
        for (Share share : shares) {
            contended |= share.hasWaiters();
        }
        if (!contended) {
            return;
        }
        if (timer.now() >= nextReview) {
            nextReview = timer.now() + REVIEW_NANOS;
            review();
        }
        reviewSoon();
    }

    private void review() {
        if (isTight()) {
            List.copyOf(grownQueues).forEach(ByteQueue::trim);
        }
        for (LongMessage message : new ArrayList<>(charged)) {
            Share share = message.share();
            if (charged.contains(message) && !message.isOffHeap() && share.isBlocking() && message.isOverdue()) {
                displace(message, share);
            }
        }
        for (Share share : shares) {
            // The first in line may have fallen silent.
            share.wakeNext();
        }
    }

    private void displace(LongMessage message, Share share) {
        if (offHeapBytes + message.length() <= heapBytes / OFF_HEAP_DIVISOR && message.moveOffHeap()) {
            offHeapBytes += message.length();
            share.giveBack(message.length());
        } else {
            charged.stream()
                    .map(LongMessage::account)
                    .max(Comparator.comparingLong(Account::silentNanos))
                    .filter(account -> account.silentNanos() >= EVICTION_NANOS)
                    .ifPresent(Account::evict);
        }
    }
}
