package io.pgas.collections.internal.shard;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.route.Subscriber;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait through this process for one condition, oldest first. It belongs to a {@link Notifier}'s thread.
 *
 * <p><b>Correctness.</b> Each signal, subscription and relay makes this look at the condition and, if it holds, wake one subscriber,
 * or signal another process if it has none. A subscriber that is woken while others wait subscribes again or relays, once it has
 * acted. So wake-ups go on for as long as the condition holds and anybody waits, and an element costs the same however many do.
 *
 * <p>A writer may die before it signals, and a subscriber may die or stop when it has been woken. So the condition is also looked at
 * every {@link EventCounts#RECHECK_NANOS}, and each time that it still holds, twice as many subscribers are woken.
 */
final class WaitList implements Subscribers {
    private static final int MOST_WOKEN_AT_ONCE = 1 << 20;

    private record Entry(Subscriber subscriber, long since) {}

    private final Watch watch;
    private final WaitingProcesses waiting;
    private final int slot;
    private final Queue<Entry> entries = new ArrayDeque<>();
    private long nextRecheck = System.nanoTime() + EventCounts.RECHECK_NANOS;

    /** When the condition may come true without a signal, or the next recheck if that is sooner. */
    private long nextLook = nextRecheck;

    private int wokenAtRecheck = 1;
    private boolean requested;

    /** Whether this has set its bit, and has not yet seen it cleared. */
    private boolean listed;

    private boolean finished;

    WaitList(Watch watch, int slot) {
        this.watch = watch;
        this.waiting = watch.waiting();
        this.slot = slot;
    }

    @Override
    public void add(Watch same, @Nullable Subscriber subscriber) {
        if (subscriber != null) {
            entries.add(new Entry(subscriber, System.nanoTime()));
        }
        requested = true;
    }

    @Override
    public boolean isFinished() {
        return finished;
    }

    @Override
    public long attend(long now) {
        boolean recheck = now - nextRecheck >= 0;
        if (recheck) {
            nextRecheck = now + EventCounts.RECHECK_NANOS;
        }
        try (Guard _ = watch.pool().enter()) {
            boolean signalled = listed && !waiting.contains(slot);
            listed &= !signalled;
            if (recheck) {
                recheck(now);
            } else if (signalled || requested || now - nextLook >= 0) {
                look(now, 1);
            }
        } catch (RuntimeException failure) {
            nextLook = nextRecheck;
            // Not before the recheck, or subscribers that do not meet the cause would come straight back for ever.
            if (recheck) {
                System.getLogger("io.pgas").log(Level.DEBUG, "waking the waiters, who will meet the cause", failure);
                wakeAll();
                finished = true;
            }
        }
        requested = false;
        return nextLook - now;
    }

    @Override
    public void wakeAll() {
        for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
            entry.subscriber.wake(false);
        }
    }

    private void recheck(long now) {
        while (!entries.isEmpty() && now - entries.element().since > SUBSCRIPTION_NANOS) {
            entries.remove().subscriber.wake(true);
        }
        if (entries.isEmpty()) {
            finished = true;
            if (listed && waiting.remove(slot)) {
                // Another process may share the bit.
                waiting.events().advance(EventCounts.ofProcess(slot));
            }
        }
        wokenAtRecheck = look(now, wokenAtRecheck) ? Math.min(2 * wokenAtRecheck, MOST_WOKEN_AT_ONCE) : 1;
    }

    /** Wakes up to {@code most} subscribers if the condition holds, and tells whether it does. */
    private boolean look(long now, int most) {
        long nanos = watch.nanosUntilTrue().getAsLong();
        if (nanos > 0 && listIfNeeded()) {
            nanos = watch.nanosUntilTrue().getAsLong();
        }
        nextLook = nanos > 0 && nanos < nextRecheck - now ? now + nanos : nextRecheck;
        if (nanos > 0) {
            wokenAtRecheck = 1;
            return false;
        }
        int woken = 0;
        while (woken < most && !entries.isEmpty()) {
            Subscriber next = entries.remove().subscriber;
            woken += next.wake(!entries.isEmpty() || waiting.containsAnyBut(slot)) ? 1 : 0;
        }
        if (woken == 0) {
            waiting.signal();
        }
        listIfNeeded();
        return true;
    }

    /** Sets this process's bit if it has subscribers and the bit is not set, and tells whether it did. */
    private boolean listIfNeeded() {
        if (listed || entries.isEmpty()) {
            return false;
        }
        waiting.add(slot);
        listed = true;
        return true;
    }
}
