package io.pgas.collections.internal.shard;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of a structure, as this process reaches it. It chooses between running operations in the caller and shipping
 * them, and chooses again when the route changes.
 *
 * @param <T> the operations on the part
 */
public final class Shard<T> {
    /** The operations by one route. */
    record Binding<T>(Route route, @Nullable Heap heap, T operations) {
        /** As {@link Route#subscribe}, on either route. */
        void subscribe(Watch watch, @Nullable Subscriber subscriber, Runnable onFailure) {
            switch (watch) {
                case Watch.Direct direct ->
                    Notifier.of(Objects.requireNonNull(heap)).subscribe(direct, subscriber);
                case Watch.Shipped shipped ->
                    route.subscribe(shipped.service(), shipped.request(), subscriber, onFailure);
            }
        }
    }

    private final Cluster cluster;
    private final int rank;
    private final Function<Heap, T> direct;
    private final Function<Route, T> shipped;

    /** A racy cache of an immutable object. */
    private @Nullable Binding<T> binding;

    /** Takes the two ways to open the part, either of which may have to ask other ranks. */
    public Shard(Cluster cluster, int rank, Function<Heap, T> direct, Function<Route, T> shipped) {
        this.cluster = cluster;
        this.rank = rank;
        this.direct = direct;
        this.shipped = shipped;
    }

    /** Returns the operations by the route that leads to the part now. */
    public T get() {
        Route route = cluster.route(rank);
        Binding<T> known = binding;
        if (known == null || !isBy(known, route)) {
            Heap heap = route.heap();
            known = new Binding<>(route, heap, heap == null ? shipped.apply(route) : direct.apply(heap));
            binding = known;
        }
        return known.operations;
    }

    /** Does the same, but gives up first contact and opening the part at the deadline. */
    public T get(Deadline deadline) {
        Binding<T> known = current();
        return known != null ? known.operations : cluster.within(deadline, this::get);
    }

    /** Tells whether the part was mapped when it was last used. */
    public boolean isMapped() {
        Binding<T> known = binding;
        return known != null && known.heap != null;
    }

    /** Returns the binding if the part has been opened by its present route. Never waits. */
    @Nullable
    Binding<T> current() {
        Binding<T> known = binding;
        return known != null && isBy(known, cluster.existingRoute(rank)) ? known : null;
    }

    @SuppressWarnings("ReferenceEquality") // A rank that has come back has a new route or heap.
    private boolean isBy(Binding<T> known, @Nullable Route route) {
        return known.route == route && known.heap == known.route.heap();
    }
}
