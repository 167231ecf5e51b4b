package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Subscriber;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part of a structure, as this process reaches it. This is the one class that knows whether the part is mapped. If it
 * is, the caller runs an operation's body itself; if not, the operation is shipped to the owner, who runs the same body. The choice
 * is made again when the route changes. Any number of threads may share a shard.
 *
 * @param <A> the algorithm that works on the part
 */
public final class Shard<A> {
    static final byte[] NO_BYTES = {};

    /** The way to the part by one route. The heap and the algorithm are null if that is not mapped. */
    record Binding<A>(
            Route route, @Nullable Heap heap, @Nullable A algorithm, Target target, CopyReader<A> reader) {
        /** As {@link Route#subscribe}, on either route. */
        void subscribe(Condition<A> condition, @Nullable Subscriber subscriber, Runnable onFailure) {
            if (heap != null && algorithm != null) {
                Notifier.of(heap).subscribe(condition.watch().apply(algorithm), subscriber);
            } else {
                condition.ship(target, subscriber, onFailure);
            }
        }
    }

    private final Cluster cluster;
    private final int rank;
    private final OperationTable<A> table;
    private final LongSupplier token;
    private final int parameter;

    /** Not synchronized: a race only makes this immutable value twice. */
    private @Nullable Binding<A> binding;

    /**
     * Contacts nobody.
     *
     * @param token gives the token of the part's pool, for which it may have to ask other ranks
     */
    public Shard(Cluster cluster, int rank, OperationTable<A> table, LongSupplier token, int parameter) {
        this.cluster = cluster;
        this.rank = rank;
        this.table = table;
        this.token = token;
        this.parameter = parameter;
    }

    /** Returns the shard of a table that works on a whole heap, and so needs no token. */
    public static <A> Shard<A> ofHeap(Cluster cluster, int rank, OperationTable<A> table) {
        return new Shard<>(cluster, rank, table, () -> 0, 0);
    }

    /** Runs an operation that always has a result. */
    public <X, R> R get(Operation<A, X, R> operation, X argument) {
        return Objects.requireNonNull(run(operation, argument, null));
    }

    public <X, R> @Nullable R run(Operation<A, X, R> operation, X argument) {
        return run(operation, argument, null);
    }

    /** Runs an operation, and gives it up at the deadline, if there is one, as {@link Route#call} does. */
    public <X, R> @Nullable R run(Operation<A, X, R> operation, X argument, @Nullable Deadline deadline) {
        Binding<A> way = bind(deadline);
        return way.algorithm != null
                ? operation.body().apply(way.algorithm, argument)
                : operation.ship(way.target, argument, deadline);
    }

    public long run(LongOperation<A> operation) {
        return run(operation, 0, 0, NO_BYTES);
    }

    public long run(LongOperation<A> operation, long first, long second) {
        return run(operation, first, second, NO_BYTES);
    }

    public long run(LongOperation<A> operation, long first, long second, byte[] bytes) {
        Binding<A> way = bind();
        return way.algorithm != null
                ? operation.body().apply(way.algorithm, first, second, bytes)
                : operation.ship(way.target, first, second, bytes);
    }

    public byte @Nullable [] run(KeyOperation<A> operation, long hash, byte[] key, byte[] value, byte[] expected) {
        Binding<A> way = bind();
        return way.algorithm != null
                ? operation.body().apply(way.algorithm, hash, key, value, expected)
                : readOrShip(way, operation, hash, key, value, expected);
    }

    @SuppressWarnings("ReferenceEquality") // A sentinel.
    private static <A> byte @Nullable [] readOrShip(
            Binding<A> way, KeyOperation<A> operation, long hash, byte[] key, byte[] value, byte[] expected) {
        byte[] result = way.reader.read(operation, hash, key);
        return result != KeyOperation.UNSURE ? result : operation.ship(way.target, hash, key, value, expected);
    }

    /** Starts an operation. Any failure arrives through the future, which the network's thread never completes. */
    public <T extends @Nullable Object> CompletableFuture<T> runAsync(
            KeyOperation<A> operation, long hash, byte[] key, byte[] value, Function<byte @Nullable [], T> decoder) {
        try {
            Binding<A> way = bind();
            if (way.algorithm != null) {
                return CompletableFuture.completedFuture(
                        decoder.apply(operation.body().apply(way.algorithm, hash, key, value, NO_BYTES)));
            }
            FutureResult<T> result = new FutureResult<>(way.route, cluster.callbacks(), decoder);
            operation.submit(way.target, hash, key, value, result);
            return result;
        } catch (RuntimeException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    /** Starts an operation of a pipeline. */
    @SuppressWarnings("ReferenceEquality") // A sentinel.
    void start(KeyOperation<A> operation, long hash, byte[] key, byte[] value, Pipeline.Receiver receiver) {
        Binding<A> way = bind();
        byte[] result = way.algorithm != null
                ? operation.body().apply(way.algorithm, hash, key, value, NO_BYTES)
                : way.reader.read(operation, hash, key);
        if (result != KeyOperation.UNSURE) {
            receiver.deliver(result);
        } else {
            receiver.expectReplyBy(rank, way.route);
            operation.submit(way.target, hash, key, value, receiver);
        }
    }

    /** Makes one subscription, as {@link Route#subscribe} does. {@link Waiters} shares one among many threads. */
    public void subscribe(Condition<A> condition, Subscriber subscriber, Runnable onFailure) {
        bind().subscribe(condition, subscriber, onFailure);
    }

    /** Makes contact and finds the part, as the next operation would. A failure here is certainly not that of an operation. */
    public void open(@Nullable Deadline deadline) {
        var _ = bind(deadline);
    }

    /** Tells whether operations take no trip, which is only a hint for choosing among them. Opens the part. */
    public boolean isMapped() {
        return mapped() != null;
    }

    /** Tells the same of the last operation, and never waits. */
    public boolean wasMapped() {
        return lastMapped() != null;
    }

    /** Opens the part, and returns its algorithm if it is mapped, for a shortcut that has no wire form. */
    public @Nullable A mapped() {
        return bind().algorithm;
    }

    /** Returns the same as of the last operation, and never waits. Its heap may have been unmapped since. */
    public @Nullable A lastMapped() {
        Binding<A> known = binding;
        return known == null ? null : known.algorithm;
    }

    /** Returns the binding if the part has been opened by its present route. Never waits. */
    @Nullable
    Binding<A> current() {
        Binding<A> known = binding;
        return known != null && isBy(known, cluster.existingRoute(rank)) ? known : null;
    }

    private Binding<A> bind(@Nullable Deadline deadline) {
        if (deadline == null) {
            return bind();
        }
        Binding<A> known = current();
        return known != null ? known : cluster.within(deadline, this::bind);
    }

    private Binding<A> bind() {
        Route route = cluster.route(rank);
        Binding<A> known = binding;
        return known != null && isBy(known, route) ? known : rebind(route);
    }

    private Binding<A> rebind(Route route) {
        Heap heap = route.heap();
        Target target = new Target(route, table.handler(), token.getAsLong(), parameter);
        Binding<A> fresh = new Binding<>(
                route,
                heap,
                heap == null ? null : table.open(heap, target.token(), parameter),
                target,
                new CopyReader<>(table, target));
        binding = fresh;
        return fresh;
    }

    @SuppressWarnings("ReferenceEquality") // A rank that has come back, or has lost its heap, has a new route or heap.
    private boolean isBy(Binding<A> known, @Nullable Route route) {
        return known.route == route && known.heap == known.route.heap();
    }
}
