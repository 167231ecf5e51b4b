package io.pgas.internal.cluster;

import io.pgas.MembershipEvent;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Absences;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one process knows of each rank. It only keeps and publishes; a {@link Membership} decides. Thread-safe.
 *
 * <p>Being <i>down</i> and having an <i>outage</i> differ. A rank is down when its process is believed to have gone, which is what
 * listeners hear of. It has an outage while calls over the network fail at once. In a service, a stopped rank on this host has an
 * outage and is up, and a dead one whose heap is mapped is down and needs no outage.
 */
public final class ClusterView implements Absences {
    private final RankRecord self;
    private final Executor notifier;
    private final AtomicReferenceArray<@Nullable RankRecord> records;
    private final AtomicReferenceArray<@Nullable String> outages;
    private final List<Consumer<? super MembershipEvent>> listeners = new CopyOnWriteArrayList<>();
    private volatile IntConsumer observer = _ -> {};
    private volatile int size;

    // Guarded by this.
    private final Map<Integer, MembershipEvent> states = new TreeMap<>();
    private long epoch;
    private boolean networkFailed;

    /** Listeners are told through {@code notifier}, which must run its tasks in order, and not on the calling thread. */
    ClusterView(RankRecord self, Executor notifier) {
        this.self = self;
        this.notifier = notifier;
        this.size = self.size();
        this.records = new AtomicReferenceArray<>(self.mostRanks());
        this.outages = new AtomicReferenceArray<>(self.mostRanks());
    }

    /** Returns the number of ranks, or 0 while a client has yet to learn it. */
    public int size() {
        return size;
    }

    /** Takes the size, unless it is known. */
    public synchronized void learnSize(int learned) {
        if (size == 0) {
            size = learned;
        }
    }

    /** Returns how many times a rank has come up or gone down in this view. */
    public synchronized long epoch() {
        return epoch;
    }

    /** Returns the newest record of a rank that the network has brought. */
    public @Nullable RankRecord record(int rank) {
        return records.get(rank);
    }

    /** Says, after "rank N", why calls over the network fail at once; null if they do not. */
    public @Nullable String outage(int rank) {
        return outages.get(rank);
    }

    /** Returns the latest event of each rank that has had one. */
    public synchronized List<MembershipEvent> states() {
        return List.copyOf(states.values());
    }

    public synchronized boolean isUp(int rank) {
        MembershipEvent state = states.get(rank);
        return state != null && state.isUp();
    }

    public synchronized boolean isAnyDown() {
        return !states.values().stream().allMatch(MembershipEvent::isUp);
    }

    @Override
    public @Nullable Absence absenceOf(int rank) {
        return loss(rank) == null ? null : new Absence(rank, true);
    }

    @Override
    public synchronized @Nullable String loss(int rank) {
        MembershipEvent state = states.get(rank);
        return state == null || state.isUp() ? null : state.reason();
    }

    /** The listener hears of the present states, and then of each change. */
    public synchronized void addListener(Consumer<? super MembershipEvent> listener) {
        listeners.add(Objects.requireNonNull(listener));
        states.values().forEach(state -> tell(listener, state));
    }

    public void removeListener(Consumer<? super MembershipEvent> listener) {
        listeners.remove(listener);
    }

    /** Sets who is given a rank whose route may have to go. It is called at once, with no lock of this package's held. */
    public void setObserver(IntConsumer routes) {
        observer = routes;
    }

    /** Takes a newer record. In a service that is a new start, which ends the outage of the last. */
    public void setRecord(RankRecord record) {
        synchronized (this) {
            records.set(record.rank(), record);
            if (self.service()) {
                endOutage(record.rank());
            }
        }
        reviewRoute(record.rank());
    }

    /** Calls that are in flight must fail before later ones do, so a rank that has any gets its outage between steps. */
    public void beginOutage(int rank, String reason) {
        outages.set(rank, reason);
        reviewRoute(rank);
    }

    /** Reports every rank as down for good, because this process can no longer reach any. */
    public synchronized void onNetworkFailed(String reason) {
        networkFailed = true;
        for (int rank = 0; rank < size; rank++) {
            setDown(rank, "is out of reach: " + reason);
        }
    }

    void endOutage(int rank) {
        outages.set(rank, null);
    }

    /** Does nothing if the rank has been heard of, since then it may have a connection. */
    synchronized void beginOutageIfUnknown(int rank, String reason) {
        if (records.get(rank) == null) {
            outages.compareAndSet(rank, null, reason);
        }
    }

    void reviewRoute(int rank) {
        assert !Thread.holdsLock(this) : "the routes' lock comes before the view's";
        observer.accept(rank);
    }

    /** A rank that is seen to be up in two incarnations goes down in between. */
    synchronized void setUp(int rank, long incarnation) {
        MembershipEvent state = states.get(rank);
        if (!networkFailed && (state == null || !state.isUp() || state.incarnation() != incarnation)) {
            if (state != null) {
                setDown(rank, "has restarted");
            }
            publish(new MembershipEvent(rank, true, incarnation, ""));
        }
    }

    synchronized void setDown(int rank, String reason) {
        MembershipEvent state = states.get(rank);
        if (state == null || state.isUp()) {
            publish(new MembershipEvent(rank, false, state == null ? 0 : state.incarnation(), reason));
        }
    }

    private void publish(MembershipEvent event) {
        if (size != 0 && event.rank() >= size) {
            // A holder that has joined later is no rank to programs.
            return;
        }
        states.put(event.rank(), event);
        epoch++;
        listeners.forEach(listener -> tell(listener, event));
    }

    private void tell(Consumer<? super MembershipEvent> listener, MembershipEvent event) {
        notifier.execute(() -> {
            try {
                if (listeners.contains(listener)) {
                    listener.accept(event);
                }
            } catch (Throwable failure) {
                System.getLogger("io.pgas").log(Level.WARNING, "a membership listener failed", failure);
            }
        });
    }
}
