package io.pgas.collections.internal.sweep;

import io.pgas.PgasException;
import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Operation;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Output;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Sweeps any rank's heap. A sweep waits and an owner's service must not, so for a caller that cannot map the heap the owner runs it
 * on a thread of its own, and the caller asks until it has ended. A caller that comes meanwhile shares that sweep.
 */
public final class Sweeper {
    private static final int ID = 17;
    private static final long MOST_PATIENCE_MILLIS = Duration.ofDays(1).toMillis();
    private static final long POLL_NANOS = 10_000_000;

    /** Asks after the sweep with that ticket, or starts one if the ticket is 0. */
    private record Query(long ticket, long patienceMillis) {}

    /** The result of a sweep that has ended, with the ticket 0; or the ticket of one that has not. */
    private record Answer(long ticket, Tally tally) {}

    private static final Form<Query> QUERY = new Form<Query>(
                    (out, it) -> out.putLong(it.ticket).putLong(it.patienceMillis),
                    in -> new Query(Wire.getLong(in), Wire.getLong(in)))
            .checked(it -> it.patienceMillis >= 0 && it.patienceMillis <= MOST_PATIENCE_MILLIS, "a sweep's patience");
    private static final Form<List<String>> OBSTACLES = Form.TEXT.list(Integer.MAX_VALUE);
    private static final Form<Answer> ANSWER = new Form<>(Sweeper::write, Sweeper::read);

    private static final OperationTable<Sweeper> TABLE =
            new OperationTable<>(ID, (heap, _, _) -> heap.attachment(Sweeper.class, Sweeper::new));
    private static final Operation<Sweeper, Query, Answer> SWEEP =
            TABLE.addBlocking(QUERY, ANSWER, Sweeper::sweep, Sweeper::sweepInBackground);

    /** Serves the table. */
    public static final class Provider implements HandlerProvider {
        /** For {@link java.util.ServiceLoader}. */
        public Provider() {}

        @Override
        public int id() {
            return ID;
        }

        @Override
        public Handler create(Heap heap) {
            return TABLE.handlerOn(heap);
        }
    }

    private final Heap heap;

    // Only the latest sweep in the background is remembered.
    private long ticket;
    private @Nullable CompletableFuture<Answer> latest;

    private Sweeper(Heap heap) {
        this.heap = heap;
    }

    static Tally run(Cluster cluster, int rank, Duration patience) {
        Shard<Sweeper> shard = Shard.ofHeap(cluster, rank, TABLE);
        long millis = Math.min(patience.toMillis(), MOST_PATIENCE_MILLIS);
        Answer answer = shard.get(SWEEP, new Query(0, millis));
        while (answer.ticket != 0) {
            LockSupport.parkNanos(POLL_NANOS);
            answer = shard.get(SWEEP, new Query(answer.ticket, millis));
        }
        return answer.tally;
    }

    private Answer sweep(Query query) {
        return new Answer(0, HeapSweep.run(heap, Duration.ofMillis(query.patienceMillis)));
    }

    private synchronized Answer sweepInBackground(Query query) {
        if (heap.memory().isReplicated()) {
            // Its operations are whole or absent, so none leaks a block, and no other thread may touch it.
            return new Answer(0, new Tally());
        }
        if (query.ticket == 0 && (latest == null || latest.isDone())) {
            ticket = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
            latest = CompletableFuture.supplyAsync(
                    () -> sweep(query),
                    task -> Thread.ofPlatform().daemon().name("pgas-sweep").start(task));
        }
        if (latest == null || (query.ticket != 0 && query.ticket != ticket)) {
            throw new PgasException(
                    "rank " + heap.rank() + " has restarted or begun another sweep meanwhile; sweep again");
        }
        if (latest.isCompletedExceptionally()) {
            throw new PgasException("the sweep failed on rank " + heap.rank() + ": " + latest.exceptionNow());
        }
        return latest.state() == Future.State.SUCCESS ? latest.resultNow() : new Answer(ticket, new Tally());
    }

    private static void write(Output out, Answer answer) {
        for (Tally.Item item : Tally.Item.values()) {
            out.putLong(answer.tally.get(item));
        }
        out.put(OBSTACLES, answer.tally.obstacles()).putLong(answer.ticket);
    }

    private static Answer read(ByteBuffer in) {
        Tally tally = new Tally();
        for (Tally.Item item : Tally.Item.values()) {
            tally.add(item, Wire.getLong(in));
        }
        OBSTACLES.read(in).forEach(tally::addObstacle);
        return new Answer(Wire.getLong(in), tally);
    }
}
