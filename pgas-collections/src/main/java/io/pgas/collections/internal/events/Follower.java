package io.pgas.collections.internal.events;

import io.pgas.RankUnavailableException;
import io.pgas.collections.internal.shard.Form.None;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's thread, which reads the logs of a structure's shards and calls the user's code.
 *
 * <p><b>Correctness.</b> The positions are kept here and advance only with what a read has returned, and reading changes nothing. So a
 * read may fail or be repeated, on whichever copy has become the primary, and each event is still delivered once. A wake-up is only a
 * hint to read.
 *
 * @param <A> the algorithm that works on a shard
 */
public final class Follower<A> {
    private static final System.Logger LOG = System.getLogger("io.pgas");
    private static final long RETRY_NANOS = 50_000_000;

    /** Longer than any subscription to a condition lasts, so this only covers one that has vanished with its owner. */
    private static final long REREAD_NANOS = 12_000_000_000L;

    /**
     * What a subscriber gave.
     *
     * @param <E> the type of the events
     */
    public record Listener<E>(
            Function<byte[], E> decoder,
            Consumer<? super E> onEvent,
            @Nullable LongConsumer onGap) {}

    private final Cluster cluster;
    private final String subject;
    private final LogOperations<A> operations;
    private final Listener<?> listener;
    private final List<Source> sources = new ArrayList<>();
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    private final long id = ThreadLocalRandom.current().nextLong();
    private final Thread thread;
    private volatile boolean isClosed;

    private Follower(Cluster cluster, String subject, LogOperations<A> operations, Listener<?> listener) {
        this.cluster = cluster;
        this.subject = subject;
        this.operations = operations;
        this.listener = listener;
        // Not virtual: a wake-up must not need a free carrier.
        this.thread = Thread.ofPlatform()
                .name("pgas-subscriber")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::run);
    }

    /**
     * Finds the end of each shard's log, and follows them from there.
     *
     * @param subject what messages call the structure
     * @param shards those of the ranks from {@code firstRank} on
     */
    public static <A> Follower<A> start(
            Cluster cluster,
            String subject,
            int firstRank,
            List<Shard<A>> shards,
            LogOperations<A> operations,
            Listener<?> listener) {
        Follower<A> follower = new Follower<>(cluster, subject, operations, listener);
        for (Shard<A> shard : shards) {
            follower.sources.add(follower.new Source(shard, firstRank + follower.sources.size()));
        }
        follower.thread.start();
        return follower;
    }

    public void close() {
        isClosed = true;
        LockSupport.unpark(thread);
    }

    public CompletableFuture<@Nullable Void> ended() {
        return ended;
    }

    private void run() {
        try {
            while (!isClosed) {
                sources.forEach(Source::serve);
                long rest = REREAD_NANOS;
                // Not in the same loop: a call that parks may use up the permit of a wake-up.
                for (Source source : sources) {
                    rest = Math.min(rest, source.nanosUntilDue());
                }
                if (!isClosed) {
                    LockSupport.parkNanos(this, rest);
                }
            }
            ended.complete(null);
        } catch (RuntimeException | Error failure) {
            // The usual ends, a destroy and a close, are the user's own doing.
            Level level = failure instanceof IllegalStateException ? Level.DEBUG : Level.WARNING;
            ended.completeExceptionally(failure);
            LOG.log(level, "a subscription to " + subject + " has ended", failure);
        }
    }

    private <E> void deliver(Listener<E> to, byte[] bytes) {
        E event;
        try {
            event = to.decoder.apply(bytes);
        } catch (RuntimeException unreadable) {
            LOG.log(Level.WARNING, "a subscriber to " + subject + " cannot decode an event", unreadable);
            reportGap(1);
            return;
        }
        call(() -> to.onEvent.accept(event));
    }

    private void reportGap(long missed) {
        LongConsumer onGap = listener.onGap;
        if (missed == 0) {
            return;
        }
        if (onGap != null) {
            call(() -> onGap.accept(missed));
        } else {
            LOG.log(
                    Level.WARNING,
                    "a subscriber to " + subject + " has missed " + missed + " events; to recover from that, pass a"
                            + " listener for gaps to subscribe");
        }
    }

    private void call(Runnable usersCode) {
        try {
            if (!isClosed) {
                usersCode.run();
            }
        } catch (Exception failure) {
            LOG.log(Level.WARNING, "a subscriber to " + subject + " has thrown, and gets the next event", failure);
        } finally {
            // An interrupt that it left would turn parking into spinning.
            var _ = Thread.interrupted();
        }
    }

    /** One shard's log. */
    private final class Source {
        private final Shard<A> shard;
        private final int rank;
        private Position position;
        private int epoch;
        private volatile long dueAt = System.nanoTime();

        Source(Shard<A> shard, int rank) {
            this.shard = shard;
            this.rank = rank;
            this.position = shard.get(operations.end(), None.NONE);
            this.epoch = cluster.epoch(rank);
        }

        long nanosUntilDue() {
            return dueAt - System.nanoTime();
        }

        /** If it is due, delivers one batch, so that a busy shard does not starve the others. */
        void serve() {
            if (isClosed || nanosUntilDue() > 0) {
                return;
            }
            long start = System.nanoTime();
            Batch batch;
            try {
                batch = cluster.within(Deadline.after(0), this::read);
            } catch (DeadlineExceededException | RankUnavailableException failure) {
                if (failure instanceof RankUnavailableException && !cluster.isService()) {
                    throw failure;
                }
                // Other shards get as much time as this one has taken.
                long now = System.nanoTime();
                dueAt = now + Math.max(RETRY_NANOS, sources.size() > 1 ? now - start : 0);
                return;
            }
            position = batch.next();
            reportGap(batch.missed());
            batch.events().forEach(event -> deliver(listener, event));
            reportGap(batch.missedAfter());
            if (batch.awaited() != Batch.NO_WAIT && !isClosed) {
                await(batch.awaited());
            }
        }

        private Batch read() {
            shard.open(null);
            if (cluster.epoch(rank) != epoch) {
                epoch = cluster.epoch(rank);
                position = Position.UNKNOWN;
            }
            return shard.get(operations.read(), position);
        }

        private void await(long awaited) {
            dueAt = System.nanoTime() + REREAD_NANOS;
            try {
                shard.subscribe(
                        operations.isReadable().at(awaited, id),
                        _ -> {
                            wakeIn(0);
                            return true;
                        },
                        () -> wakeIn(RETRY_NANOS));
            } catch (RankUnavailableException unavailable) {
                wakeIn(RETRY_NANOS);
            }
        }

        private void wakeIn(long nanos) {
            dueAt = System.nanoTime() + nanos;
            LockSupport.unpark(thread);
        }
    }
}
