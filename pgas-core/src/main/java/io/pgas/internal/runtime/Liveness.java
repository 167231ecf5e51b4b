package io.pgas.internal.runtime;

import io.pgas.MembershipEvent;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Absences;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The latest word on each rank. Listeners hear of each change in order, on a thread that does nothing else. */
final class Liveness implements Absences {
    private final Map<Integer, MembershipEvent> latest = new TreeMap<>();
    private final List<Consumer<? super MembershipEvent>> listeners = new CopyOnWriteArrayList<>();
    private final Queue<Runnable> undelivered = new ArrayDeque<>();
    private boolean delivering;
    private boolean cutOff;

    synchronized void addListener(Consumer<? super MembershipEvent> listener) {
        listeners.add(Objects.requireNonNull(listener));
        latest.values().forEach(event -> deliver(listener, event));
    }

    void removeListener(Consumer<? super MembershipEvent> listener) {
        listeners.remove(listener);
    }

    synchronized void onUp(int rank, long incarnation) {
        MembershipEvent last = latest.get(rank);
        if (!cutOff && (last == null || !last.isUp() || last.incarnation() != incarnation)) {
            if (last != null) {
                onDown(rank, "has restarted");
            }
            publish(new MembershipEvent(rank, true, incarnation, ""));
        }
    }

    synchronized void onDown(int rank, String reason) {
        MembershipEvent last = latest.get(rank);
        if (last == null || last.isUp()) {
            publish(new MembershipEvent(rank, false, last == null ? 0 : last.incarnation(), reason));
        }
    }

    /** Reports every rank as down for good, because this process can no longer reach any. */
    synchronized void onCutOff(int size, String reason) {
        cutOff = true;
        for (int rank = 0; rank < size; rank++) {
            onDown(rank, "is out of reach: " + reason);
        }
    }

    synchronized boolean isUp(int rank) {
        MembershipEvent last = latest.get(rank);
        return last != null && last.isUp();
    }

    synchronized boolean isAnyDown() {
        return !latest.values().stream().allMatch(MembershipEvent::isUp);
    }

    /** Returns the latest event of each rank that has had one. */
    synchronized List<MembershipEvent> snapshot() {
        return List.copyOf(latest.values());
    }

    @Override
    public @Nullable Absence absenceOf(int rank) {
        return loss(rank) == null ? null : new Absence(rank, true);
    }

    @Override
    public synchronized @Nullable String loss(int rank) {
        MembershipEvent last = latest.get(rank);
        return last == null || last.isUp() ? null : last.reason();
    }

    private void publish(MembershipEvent event) {
        latest.put(event.rank(), event);
        for (Consumer<? super MembershipEvent> listener : listeners) {
            deliver(listener, event);
        }
    }

    private void deliver(Consumer<? super MembershipEvent> listener, MembershipEvent event) {
        undelivered.add(() -> {
            if (listeners.contains(listener)) {
                listener.accept(event);
            }
        });
        if (!delivering) {
            Thread.ofPlatform().name("pgas-membership").daemon().start(this::deliverAll);
            delivering = true;
        }
    }

    private void deliverAll() {
        for (Runnable delivery = next(); delivery != null; delivery = next()) {
            try {
                delivery.run();
            } catch (Throwable failure) {
                System.getLogger("io.pgas").log(Level.WARNING, "a membership listener failed", failure);
            }
        }
    }

    private synchronized @Nullable Runnable next() {
        Runnable delivery = undelivered.poll();
        delivering = delivery != null;
        return delivery;
    }
}
