package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.Shard.Binding;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.Subscriber;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The threads that wait through one handle until an operation succeeds on one of its shards. However many there are, each shard has
 * one subscription, in the {@link WaitList} of whoever maps it. Waiting reserves nothing.
 *
 * <p><b>Correctness.</b> A thread enters the set, subscribes where there is no subscription, and parks. A wake-up ends its
 * subscription and then takes a thread from the set, so one of the two sees the other. Whoever leaves, for whatever reason,
 * subscribes again for those who stay, or else relays the wake-up. A subscription fires at once if its condition holds. While
 * anybody sleeps, a timer wakes a thread for the shards that cannot be subscribed to, and those whose route has changed.
 *
 * <p>No thread waits for another that may lack a carrier: nothing here takes a lock, and platform threads are woken first.
 *
 * @param <T> the algorithm that works on a shard
 */
public final class Waiters<T> {
    private static final Executor AFTER_RECHECK_TIME =
            CompletableFuture.delayedExecutor(EventCounts.RECHECK_NANOS, TimeUnit.NANOSECONDS, Runnable::run);

    private static final class Sleeper {
        final Thread thread = Thread.currentThread();
        final long arrival;
        volatile boolean woken;

        Sleeper(long arrival) {
            this.arrival = arrival;
        }
    }

    private final List<Source> sources;
    private final Condition<T> condition;
    private final Spinner spinner = new Spinner();
    private final AtomicLong arrivals = new AtomicLong();
    private final AtomicBoolean timerSet = new AtomicBoolean();
    private final NavigableSet<Sleeper> sleepers =
            new ConcurrentSkipListSet<>(Comparator.<Sleeper, Boolean>comparing(sleeper -> sleeper.thread.isVirtual())
                    .thenComparingLong(sleeper -> sleeper.arrival));

    /** How many threads a wake-up takes. It grows while they all succeed, so that a burst reaches many in few trips. Racy. */
    private volatile int batch = 1;

    public Waiters(List<Shard<T>> shards, Condition<T> condition) {
        this.sources = shards.stream().map(Source::new).toList();
        this.condition = condition;
    }

    /** Repeats an attempt until it has a result, and returns null if it has none after {@code nanos}. */
    public <R> @Nullable R await(long nanos, Function<Deadline, @Nullable R> attempt) throws InterruptedException {
        throwIfInterrupted();
        Deadline deadline = Deadline.interruptible(nanos);
        R result = tryOnce(attempt, deadline);
        if (result == null && !deadline.hasPassed() && isWorthSpinning()) {
            long start = System.nanoTime();
            while (result == null && !deadline.hasPassed() && spinner.spin(start)) {
                result = tryOnce(attempt, deadline);
            }
        }
        if (result == null && !deadline.hasPassed()) {
            result = sleepBetweenAttempts(attempt, deadline);
        }
        if (result == null) {
            throwIfInterrupted();
        }
        return result;
    }

    /** Spinning saves two thread switches, and the next writer a system call. It sends nothing where all is mapped. */
    private boolean isWorthSpinning() {
        for (Source source : sources) {
            if (!source.shard.wasMapped()) {
                return false;
            }
        }
        return sleepers.isEmpty();
    }

    private <R> @Nullable R sleepBetweenAttempts(Function<Deadline, @Nullable R> attempt, Deadline deadline) {
        try {
            R result = null;
            while (result == null && sleep(deadline)) {
                result = tryOnce(attempt, deadline);
                batch = result == null ? 1 : Math.min(batch + 1, Short.MAX_VALUE);
            }
            return result;
        } catch (RuntimeException | Error failure) {
            // What has ended this wait, such as a destroy, may well end the others.
            wake(1);
            throw failure;
        } finally {
            sources.forEach(sleepers.isEmpty() ? Source::relay : Source::subscribe);
        }
    }

    /** Parks, and tells whether to make another attempt. */
    private boolean sleep(Deadline deadline) {
        Sleeper sleeper = new Sleeper(arrivals.incrementAndGet());
        sleepers.add(sleeper);
        try {
            setTimer();
            sources.forEach(Source::subscribe);
            while (!sleeper.woken && !deadline.hasPassed()) {
                LockSupport.parkNanos(this, deadline.remainingNanos());
            }
        } finally {
            if (!sleeper.woken) {
                sleepers.remove(sleeper);
            }
        }
        return !deadline.hasPassed();
    }

    /** Wakes up to so many threads, and tells whether there was one. */
    private boolean wake(int most) {
        for (int woken = 0; woken < most; woken++) {
            Sleeper sleeper = sleepers.pollFirst();
            if (sleeper == null) {
                return woken > 0;
            }
            sleeper.woken = true;
            LockSupport.unpark(sleeper.thread);
        }
        return true;
    }

    private void setTimer() {
        if (!timerSet.get() && timerSet.compareAndSet(false, true)) {
            AFTER_RECHECK_TIME.execute(this::recheck);
        }
    }

    private void recheck() {
        timerSet.set(false);
        if (!sleepers.isEmpty()) {
            setTimer();
            if (!sources.stream().allMatch(Source::isWatched)) {
                wake(1);
            }
        }
    }

    private static <R> @Nullable R tryOnce(Function<Deadline, @Nullable R> attempt, Deadline deadline) {
        try {
            return attempt.apply(deadline);
        } catch (DeadlineExceededException silent) {
            return null;
        }
    }

    private static void throwIfInterrupted() throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /** One shard, and its subscription. */
    private final class Source {
        final Shard<T> shard;
        private final AtomicReference<@Nullable Subscription> subscription = new AtomicReference<>();

        /** Whether a wake-up has come that others wait behind. */
        private final AtomicBoolean owesRelay = new AtomicBoolean();

        Source(Shard<T> shard) {
            this.shard = shard;
        }

        boolean isWatched() {
            return isBy(subscription.get(), shard.current());
        }

        void subscribe() {
            Binding<T> binding = shard.current();
            Subscription last = subscription.get();
            if (binding != null && !isBy(last, binding)) {
                Subscription next = new Subscription(binding);
                if (subscription.compareAndSet(last, next)) {
                    owesRelay.set(false);
                    next.send(next);
                }
            }
        }

        void relay() {
            Binding<T> binding = shard.current();
            if (owesRelay.getAndSet(false) && binding != null) {
                new Subscription(binding).send(null);
            }
        }

        @SuppressWarnings("ReferenceEquality") // The same route.
        private boolean isBy(@Nullable Subscription known, @Nullable Binding<T> binding) {
            return known != null && binding != null && known.binding.route() == binding.route();
        }

        private final class Subscription implements Subscriber {
            final Binding<T> binding;

            Subscription(Binding<T> binding) {
                this.binding = binding;
            }

            /** Throws nothing, since its thread may be leaving with an element. After a failure the timer wakes a thread. */
            void send(@Nullable Subscriber subscriber) {
                try {
                    binding.subscribe(condition, subscriber, this::end);
                } catch (RuntimeException | Error failure) {
                    end();
                }
            }

            @Override
            public boolean wake(boolean othersWait) {
                if (!end()) {
                    return false;
                }
                owesRelay.set(othersWait);
                return Waiters.this.wake(batch);
            }

            private boolean end() {
                return subscription.compareAndSet(this, null);
            }
        }
    }
}
