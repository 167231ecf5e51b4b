package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.internal.cluster.ClusterView;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.WordAccess;
import io.pgas.internal.network.NetworkRoute;
import io.pgas.internal.network.Progress;
import io.pgas.internal.route.CallbackPool;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps the route to each rank, from first contact until it is withdrawn. */
final class Routes {
    private final CallAdmission admission;
    private final IntFunction<Route> contact;
    private final ExecutorService watcherThreads;
    private final Contacts timedContacts;

    /** Those of the library's own calls, which go on while the rank closes and users' contacts are refused. */
    private final Contacts internalContacts;

    private final Executor callbacks;
    private final AtomicReferenceArray<@Nullable Route> byRank;

    /** The routes that calls may take without asking for {@link CallAdmission}. */
    private final AtomicReferenceArray<@Nullable Route> unrestricted;

    /** The shortcut that word operations take. It has an element for every rank that a pointer can name. */
    private final @Nullable WordAccess[] mappedAccess = new WordAccess[PointerLayout.MAX_RANKS];

    private final List<HeapFile> mappings = new ArrayList<>();
    private final Map<Integer, NetworkRoute> networkRoutes = new ConcurrentHashMap<>();
    private final List<NetworkRoute> shardRoutes = new CopyOnWriteArrayList<>();
    private final LongAdder failedContacts = new LongAdder();
    private final AtomicIntegerArray epochs;
    private final LongAdder requestsToLostHeaps = new LongAdder();
    private final ClusterView view;

    /** Calls {@code contact} for a rank that has no route. That installs one, or throws. */
    Routes(Settings settings, ClusterView view, IntFunction<Route> contact) {
        this.admission = new CallAdmission(settings.isClient() ? "this client" : "rank " + settings.rank());
        this.contact = contact;
        this.watcherThreads = Executors.newCachedThreadPool(Thread.ofPlatform()
                .name("pgas-event-" + settings.rank())
                .daemon()
                .factory());
        this.timedContacts = new Contacts(this::contact, watcherThreads);
        this.internalContacts =
                new Contacts(this::contact, task -> watcherThreads.execute(() -> CallAdmission.runInternal(task)));
        this.callbacks = new CallbackPool("pgas-callback-" + settings.rank());
        this.view = view;
        this.byRank = new AtomicReferenceArray<>(settings.service() ? PointerLayout.MAX_RANKS : size());
        this.unrestricted = new AtomicReferenceArray<>(byRank.length());
        this.epochs = new AtomicIntegerArray(byRank.length());
    }

    int size() {
        return view.size();
    }

    @Nullable
    WordAccess[] mappedAccess() {
        return mappedAccess;
    }

    void checkRank(int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("there is no rank " + rank + "; the ranks are 0 to " + (size() - 1));
        }
    }

    Route to(int rank) {
        Route route = rank >= 0 && rank < unrestricted.length() ? unrestricted.get(rank) : null;
        return route != null ? route : admitTo(rank);
    }

    private Route admitTo(int rank) {
        checkRank(rank);
        checkOpen();
        Route route = byRank.get(rank);
        if (route != null) {
            return route;
        }
        Deadline deadline = Deadline.current();
        Contacts contacts = CallAdmission.isInternal() ? internalContacts : timedContacts;
        return deadline == null ? contact(rank) : contacts.await(rank, deadline);
    }

    /** Returns where users' futures are completed. */
    Executor callbacks() {
        return callbacks;
    }

    private Route contact(int rank) {
        try {
            return contact.apply(rank);
        } catch (RankUnavailableException unavailable) {
            failedContacts.increment();
            throw unavailable;
        }
    }

    long failedContacts() {
        return failedContacts.sum();
    }

    long requestsSent() {
        return requestsToLostHeaps.sum()
                + shardRoutes.stream().mapToLong(Route::requestsSent).sum()
                + networkRoutes.values().stream().mapToLong(Route::requestsSent).sum();
    }

    /** Returns the route to a rank if there is one already, and calls are not refused. */
    @Nullable
    Route existing(int rank) {
        return isRefusing() ? null : byRank.get(rank);
    }

    boolean isRefusing() {
        return admission.isRefusing();
    }

    /** Returns the route to a rank, which {@code choice} makes if there is none. Nothing is withdrawn meanwhile. */
    synchronized Route install(int rank, Supplier<Route> choice) {
        admission.check();
        Route route = byRank.get(rank);
        if (route == null) {
            route = choice.get();
            byRank.set(rank, route);
            updateShortcuts(rank);
        }
        return route;
    }

    int epoch(int rank) {
        return epochs.get(rank);
    }

    /** Notes a rank's epoch. A later one gets a new route, which tells those who keep routes that the heap is another. */
    synchronized void advanceEpoch(int rank, int epoch) {
        if (epoch > epochs.get(rank)) {
            epochs.set(rank, epoch);
            withdraw(rank);
            NetworkRoute old = networkRoutes.remove(rank);
            requestsToLostHeaps.add(old == null ? 0 : old.requestsSent());
        }
    }

    MappedRoute own(FormattedHeap heap) {
        return new MappedRoute(RouteKind.OWN, heap, watcherThreads);
    }

    /** Maps a peer's heap, which must be the one that {@code uuid} names. */
    synchronized Route map(Path path, int rank, UUID uuid) {
        HeapFile file;
        try {
            file = HeapFile.open(path);
        } catch (IOException failure) {
            throw new PgasException("cannot map the heap of rank " + rank + ": " + failure.getMessage(), failure);
        }
        if (!file.heap().header().uuid().equals(uuid)) {
            file.close();
            throw new PgasException(
                    path + " is not the heap that rank " + rank + " uses; something has replaced the file");
        }
        return keep(file);
    }

    /** Does what {@link #install} does with a peer's heap that the caller has mapped, and closes that if it is not needed. */
    synchronized Route installMapped(HeapFile file) {
        try {
            return install(file.heap().rank(), () -> keep(file));
        } finally {
            if (!mappings.contains(file)) {
                file.close();
            }
        }
    }

    private Route keep(HeapFile file) {
        mappings.add(file);
        return new MappedRoute(RouteKind.MAPPED, file.heap(), watcherThreads);
    }

    /** Returns the one network route to a rank, however often it has been withdrawn. */
    Route connect(int rank, @Nullable Progress progress) {
        if (progress == null) {
            throw new IllegalStateException("settings that do not map a neighbour start the network");
        }
        return networkRoutes.computeIfAbsent(rank, _ -> new NetworkRoute(rank, progress));
    }

    /** Returns when the calling thread is {@linkplain CallAdmission admitted}. */
    void checkOpen() {
        if (!admission.isUnrestricted()) {
            admission.admit();
        }
    }

    /** As {@link CallAdmission#delayCalls}. Calls are a little slower meanwhile. */
    void delayCalls(@Nullable Runnable wait) {
        admission.delayCalls(wait);
        updateShortcuts();
    }

    /** Refuses every operation, because the job or the network has failed. */
    void fail(Supplier<PgasException> refusal) {
        admission.fail(refusal);
        updateShortcuts();
    }

    /** Has the routes to replicated shards drained and counted with the rest. */
    void addShards(List<NetworkRoute> shards) {
        shardRoutes.addAll(shards);
    }

    /** Waits for everything in flight. */
    void drain() {
        if (networkRoutes.isEmpty() && shardRoutes.isEmpty()) {
            // Saves a barrier on one host the iterator.
            return;
        }
        for (NetworkRoute route : networkRoutes.values()) {
            route.drain();
        }
        shardRoutes.forEach(Route::drain);
    }

    /** Stops using a rank's route. Its heap stays mapped, since threads may be in the middle of an access. */
    synchronized void withdraw(int rank) {
        byRank.set(rank, null);
        updateShortcuts(rank);
    }

    /** Withdraws the routes to those of the peers' heaps whose files are {@code outdated}. */
    synchronized void withdrawIf(Predicate<HeapFile> outdated) {
        for (HeapFile file : mappings) {
            int rank = file.heap().rank();
            if (byRank.get(rank) instanceof MappedRoute route
                    && route.heap().equals(file.heap())
                    && outdated.test(file)) {
                withdraw(rank);
            }
        }
    }

    /** Refuses the user's new operations. */
    void close() {
        admission.close();
        updateShortcuts();
    }

    /** Refuses the library's own operations too. */
    void stop() {
        admission.stop();
        updateShortcuts();
    }

    private synchronized void updateShortcuts() {
        for (int rank = 0; rank < size(); rank++) {
            updateShortcuts(rank);
        }
    }

    private void updateShortcuts(int rank) {
        Route route = admission.isUnrestricted() ? byRank.get(rank) : null;
        mappedAccess[rank] = route instanceof MappedRoute mapped ? mapped.heap().words() : null;
        unrestricted.set(rank, route);
    }

    /** Unmaps the peers' heaps. */
    synchronized void release() {
        mappings.forEach(HeapFile::close);
        watcherThreads.shutdown();
    }
}
