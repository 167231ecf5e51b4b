package io.pgas.collections.internal.sweep;

import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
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
 * Has an owner sweep its heap for a caller that cannot map it. A sweep waits and a service must not, so the owner runs it on a
 * thread of its own, and the caller asks until it has ended. A caller that comes meanwhile shares that sweep.
 *
 * <pre>
 * request   the sweep's ticket, or 0 to start one:8 | patience in milliseconds:8
 * reply     ticket:8, then if the sweep has ended: each {@link Tally.Item}:8 | obstacles
 * </pre>
 */
public final class SweepService implements ServiceProvider {
    private static final int ID = 56;
    private static final long MOST_PATIENCE_MILLIS = Duration.ofDays(1).toMillis();
    private static final long POLL_NANOS = 10_000_000;

    /** For {@link java.util.ServiceLoader}. */
    public SweepService() {}

    static Tally call(Route route, Duration patience) {
        long millis = Math.min(patience.toMillis(), MOST_PATIENCE_MILLIS);
        for (long ticket = 0; ; LockSupport.parkNanos(POLL_NANOS)) {
            ByteBuffer reply = route.call(
                    ID,
                    Wire.allocate(2 * Long.BYTES)
                            .putLong(ticket)
                            .putLong(millis)
                            .flip());
            ticket = Wire.getLong(reply);
            if (reply.hasRemaining()) {
                return read(reply);
            }
        }
    }

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        return new Owner(heap);
    }

    private static Tally read(ByteBuffer reply) {
        Tally tally = new Tally();
        for (Tally.Item item : Tally.Item.values()) {
            tally.add(item, Wire.getLong(reply));
        }
        Batches.getAll(reply).forEach(obstacle -> tally.addObstacle(Codec.STRING.decode(obstacle)));
        return tally;
    }

    private static ByteBuffer reply(long ticket, Tally tally) {
        List<byte[]> obstacles =
                tally.obstacles().stream().map(Codec.STRING::encode).toList();
        ByteBuffer reply = Wire.allocate((1 + Tally.Item.values().length) * Long.BYTES + Batches.sizeOf(obstacles))
                .putLong(ticket);
        for (Tally.Item item : Tally.Item.values()) {
            reply.putLong(tally.get(item));
        }
        return Batches.putAll(reply, obstacles).flip();
    }

    /** Remembers the latest sweep only. */
    private static final class Owner implements Service {
        private final Heap heap;
        private long ticket;
        private @Nullable CompletableFuture<Tally> latest;

        Owner(Heap heap) {
            this.heap = heap;
        }

        @Override
        public synchronized ByteBuffer serve(ByteBuffer request) {
            long asked = Wire.getLong(request);
            long millis = Wire.getLong(request);
            Wire.require(millis >= 0 && millis <= MOST_PATIENCE_MILLIS, "a sweep's patience");
            if (asked == 0 && (latest == null || latest.isDone())) {
                ticket = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
                latest = CompletableFuture.supplyAsync(
                        () -> HeapSweep.run(heap, Duration.ofMillis(millis)),
                        task -> Thread.ofPlatform().daemon().name("pgas-sweep").start(task));
            }
            if (latest == null || (asked != 0 && asked != ticket)) {
                throw new PgasException(
                        "rank " + heap.rank() + " has restarted or begun another sweep meanwhile; sweep again");
            }
            if (latest.isCompletedExceptionally()) {
                throw new PgasException("the sweep failed on rank " + heap.rank() + ": " + latest.exceptionNow());
            }
            return latest.state() == Future.State.SUCCESS ? reply(ticket, latest.resultNow()) : Wire.ofLong(ticket);
        }
    }
}
