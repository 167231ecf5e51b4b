package io.pgas.collections.internal.backup;

import io.pgas.PgasException;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.SnapshotRequest;
import io.pgas.internal.route.SnapshotRequest.Outcome;
import io.pgas.internal.route.SnapshotRequest.Step;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * The shards of a replicated service as they were at one instant, which lies between the last answer to a pause and the first take.
 *
 * <p>Nothing else in this process may call the shards while it is taken. Calls to a shard keep their order, so the take would wait behind
 * one that the pause puts off.
 */
final class ServiceSnapshot implements Cluster, AutoCloseable {
    private static final int ATTEMPTS = 5;

    /** Writers get this long between two pauses. */
    private static final long REST_NANOS = 1_000_000_000;

    /** A tenth of the time after which a primary drops a snapshot. */
    private static final Executor AT_NEXT_RENEWAL = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

    private final Cluster shards;
    private final long id = new SecureRandom().nextLong();
    private final List<SnapshotRoute> routes;
    private volatile boolean isClosed;

    private ServiceSnapshot(Cluster shards) {
        this.shards = shards;
        this.routes = IntStream.range(0, shards.size())
                .mapToObj(shard -> new SnapshotRoute(shards.route(shard), shard, id))
                .toList();
    }

    static ServiceSnapshot take(Cluster shards) {
        for (int attempt = 1; ; attempt++) {
            ServiceSnapshot snapshot = new ServiceSnapshot(shards);
            Set<Outcome> failures = snapshot.tryToTake();
            if (failures.isEmpty()) {
                return snapshot;
            }
            if (attempt == ATTEMPTS) {
                throw new PgasException(
                        failures.contains(Outcome.NO_ROOM)
                                ? "too many other backups are under way; wait for one to end"
                                : "the shards could not all be paused within a second, in " + ATTEMPTS
                                        + " attempts; wait for 'pgas status --ready'");
            }
            LockSupport.parkNanos(REST_NANOS);
        }
    }

    @Override
    public int rank() {
        return -1;
    }

    @Override
    public int size() {
        return routes.size();
    }

    @Override
    public Cluster ranks() {
        return shards.ranks();
    }

    @Override
    public Route route(int shard) {
        return routes.get(shard);
    }

    @Override
    public Duration timeout() {
        return shards.timeout();
    }

    @Override
    public Executor callbacks() {
        return shards.callbacks();
    }

    /** Does not wait for an answer, since a shard that misses this drops its snapshot by itself. */
    @Override
    public void close() {
        isClosed = true;
        tellAll(Step.RELEASE);
    }

    /** Returns the outcomes that have voided the attempt, if any. */
    private Set<Outcome> tryToTake() {
        // This finds every primary and opens its session, so that no shard is paused while another is sought.
        askAll(Step.RENEW);
        boolean isTaken = false;
        try {
            Set<Outcome> failures = askAll(Step.PAUSE);
            failures = failures.isEmpty() ? askAll(Step.TAKE) : failures;
            isTaken = failures.isEmpty();
            return failures;
        } finally {
            if (isTaken) {
                AT_NEXT_RENEWAL.execute(this::renew);
            } else {
                close();
            }
        }
    }

    /** The dump may not come to a shard for long. */
    private void renew() {
        if (!isClosed) {
            tellAll(Step.RENEW);
            AT_NEXT_RENEWAL.execute(this::renew);
        }
    }

    /** Returns the outcomes other than success. */
    private Set<Outcome> askAll(Step step) {
        List<Reply> replies = new ArrayList<>();
        for (SnapshotRoute route : routes) {
            replies.add(new Reply());
            route.live().post(HandlerIds.SNAPSHOTS, request(step), replies.getLast());
        }
        Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);
        routes.forEach(route -> outcomes.add(Outcome.read(route.await(replies.get(route.shard())))));
        outcomes.remove(Outcome.DONE);
        return outcomes;
    }

    private void tellAll(Step step) {
        routes.forEach(route -> route.live().post(HandlerIds.SNAPSHOTS, request(step), Completion.IGNORED));
    }

    private ByteBuffer request(Step step) {
        return new SnapshotRequest(step, id).encode();
    }
}
