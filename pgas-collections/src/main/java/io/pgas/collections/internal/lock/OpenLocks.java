package io.pgas.collections.internal.lock;

import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.host.Poller;
import io.pgas.internal.route.Attachments;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * The locks that one member has open, so that all its handles on a name share one {@link ProcessLock}. A lock is forgotten once it
 * has no handle and is not held; while it is held, its timer refers to it.
 */
public final class OpenLocks implements Attachments.Attachment {
    private static final class Entry extends WeakReference<ProcessLock> {
        final long id;

        Entry(long id, ProcessLock lock, ReferenceQueue<ProcessLock> queue) {
            super(lock, queue);
            this.id = id;
        }
    }

    private final Map<Long, Entry> byId = new HashMap<>();
    private final ReferenceQueue<ProcessLock> forgotten = new ReferenceQueue<>();
    private final PendingLeaves pendingLeaves = new PendingLeaves();

    /** How long closing waits for attempts that are under way. Known once there is a lock. */
    private Duration attemptTimeout = Duration.ZERO;

    private OpenLocks() {}

    public static OpenLocks of(Attachments.Owner member) {
        return member.attachments().get(OpenLocks.class, OpenLocks::new);
    }

    @Override
    public synchronized void onClosing() {
        Poller poller = new Poller(attemptTimeout);
        List<ProcessLock> open = byId.values().stream()
                .map(Entry::get)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        open.removeIf(lock -> lock.tryClose(true));
        // Last, because a thread makes its leave pending before it forgets its acquisition.
        pendingLeaves.sendAll();
        closeAsAttemptsEnd(open, poller);
    }

    /** Each is closed as soon as it can be, so that a slow rank delays only its own locks. */
    private void closeAsAttemptsEnd(List<ProcessLock> open, Poller poller) {
        while (!open.isEmpty()) {
            boolean mayWait = poller.pause();
            if (open.removeIf(lock -> lock.tryClose(mayWait))) {
                pendingLeaves.sendAll();
            }
        }
    }

    public synchronized ProcessLock lockOf(Cluster cluster, Structure structure) {
        while (forgotten.poll() instanceof Entry gone) {
            byId.remove(gone.id, gone);
        }
        long id = structure.descriptor().id();
        Entry entry = byId.get(id);
        ProcessLock lock = entry == null ? null : entry.get();
        if (lock == null) {
            // A service's close waits that long anyway. A job's must be brief, as an exception may be passing.
            attemptTimeout = cluster.isService()
                    ? cluster.timeout()
                    : Duration.ofNanos(Deadline.onSilence().graceNanos());
            lock = new ProcessLock(cluster, structure, pendingLeaves);
            byId.put(id, new Entry(id, lock, forgotten));
        }
        return lock;
    }
}
