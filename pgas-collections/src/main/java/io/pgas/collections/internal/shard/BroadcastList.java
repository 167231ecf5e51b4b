package io.pgas.collections.internal.shard;

import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.route.Subscriber;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The readers that wait through this process for one log, each at its own position.
 *
 * <p><b>Correctness.</b> Conditions are looked at only after this process's bit has been set, and a writer {@linkplain
 * WaitingProcesses#signalAll signals all} after its change. So a change is either seen or clears the bit, which causes another look.
 * A writer may die before it signals, and another process may share the bit and set it again, so there is also a look at each recheck.
 */
final class BroadcastList implements Subscribers {
    private record Entry(Watch watch, Subscriber subscriber, long since) {}

    private final Watch first;
    private final int slot;
    private final List<Entry> entries = new ArrayList<>();

    /** How many of the entries have been looked at since the bit was set. */
    private int seen;

    private long nextRecheck = System.nanoTime() + EventCounts.RECHECK_NANOS;

    BroadcastList(Watch first, int slot) {
        this.first = first;
        this.slot = slot;
    }

    @Override
    public void add(Watch watch, @Nullable Subscriber subscriber) {
        if (subscriber != null) {
            entries.add(new Entry(watch, subscriber, System.nanoTime()));
        }
    }

    @Override
    public long attend(long now) {
        if (now - nextRecheck >= 0) {
            nextRecheck = now + EventCounts.RECHECK_NANOS;
            seen = 0;
        }
        try (Guard _ = first.pool().enter()) {
            if (!first.waiting().contains(slot)) {
                first.waiting().add(slot);
                seen = 0;
            }
            entries.subList(seen, entries.size()).removeIf(entry -> wakeIfDue(entry, now));
            seen = entries.size();
        } catch (RuntimeException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "waking the readers, who will meet the cause", failure);
            wakeAll();
        }
        return nextRecheck - now;
    }

    @Override
    public boolean isFinished() {
        return entries.isEmpty();
    }

    @Override
    public void wakeAll() {
        entries.forEach(entry -> entry.subscriber.wake(false));
        entries.clear();
        seen = 0;
    }

    private static boolean wakeIfDue(Entry entry, long now) {
        boolean isDue = now - entry.since > SUBSCRIPTION_NANOS
                || entry.watch.nanosUntilTrue().getAsLong() == 0;
        if (isDue) {
            entry.subscriber.wake(false);
        }
        return isDue;
    }
}
