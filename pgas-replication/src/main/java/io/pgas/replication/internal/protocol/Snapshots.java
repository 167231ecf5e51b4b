package io.pgas.replication.internal.protocol;

import io.pgas.internal.route.SnapshotRequest;
import io.pgas.internal.route.SnapshotRequest.Outcome;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.copy.Snapshot;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A primary's part in snapshots of the whole service. Nothing of them is logged, so they end with its lead.
 *
 * <p><b>Correctness.</b> A caller pauses every shard, and takes no snapshot until all have answered. The answer to a pause leaves once
 * the whole log has been applied. No operation runs during a pause, since one that has expired is forgotten first. The answer to a
 * take leaves under the lease, so no other primary has committed anything either. So each snapshot is its shard's state from the first
 * answer to the second, and those times overlap for all shards.
 */
final class Snapshots {
    /** Holders in one JVM share its heap. */
    static final Snapshot.Allowance ALLOWANCE =
            new Snapshot.Allowance(Math.min(Runtime.getRuntime().maxMemory() / 4, 1L << 30));

    private static final int MOST = 4;

    private static final class Attempt {
        /** The last entry before the pause. */
        final long index;

        long expiry;

        /** Null during the pause. */
        @Nullable
        SnapshotReader reader;

        Attempt(long index, long expiry) {
            this.index = index;
            this.expiry = expiry;
        }
    }

    private final Copy copy;
    private final Function<Overlay, ShardMachine> machines;
    private final Map<Long, Attempt> attempts = new HashMap<>();

    Snapshots(Copy copy, Function<Overlay, ShardMachine> machines) {
        this.copy = copy;
        this.machines = machines;
    }

    /** Drops what has expired, and tells whether operations must wait. */
    boolean isPausing(long now) {
        if (attempts.isEmpty()) {
            return false;
        }
        expire(now);
        return attempts.values().stream().anyMatch(attempt -> attempt.reader == null);
    }

    /** Takes a {@link SnapshotRequest}. */
    ByteBuffer serve(ByteBuffer in, long now) {
        SnapshotRequest request = SnapshotRequest.read(in);
        long id = request.id();
        expire(now);
        try {
            return switch (request.step()) {
                case PAUSE -> pause(id, now).reply();
                case TAKE -> take(id, now).reply();
                case RENEW -> read(id, now, _ -> Outcome.DONE.reply());
                case READ -> read(id, now, reader -> reader.read(in));
                case RELEASE -> release(id).reply();
            };
        } catch (Error failure) {
            // An operation may have stopped halfway.
            release(id);
            throw failure;
        }
    }

    void releaseAll() {
        expire(Long.MAX_VALUE);
    }

    private Outcome pause(long id, long now) {
        if (attempts.size() >= MOST) {
            return Outcome.NO_ROOM;
        }
        attempts.putIfAbsent(id, new Attempt(copy.log().last(), now + Timing.PAUSE));
        return Outcome.DONE;
    }

    private Outcome take(long id, long now) {
        Attempt attempt = attempts.get(id);
        if (attempt == null || attempt.reader != null || copy.applied() < attempt.index) {
            return Outcome.UNKNOWN;
        }
        attempt.reader = new SnapshotReader(copy.newSnapshot(ALLOWANCE), machines);
        attempt.expiry = now + Timing.SNAPSHOT;
        return Outcome.DONE;
    }

    private ByteBuffer read(long id, long now, Function<SnapshotReader, ByteBuffer> reading) {
        Attempt attempt = attempts.get(id);
        if (attempt == null || attempt.reader == null) {
            return Outcome.UNKNOWN.reply();
        }
        attempt.expiry = now + Timing.SNAPSHOT;
        return attempt.reader.isOpen() ? reading.apply(attempt.reader) : Outcome.NO_ROOM.reply();
    }

    private Outcome release(long id) {
        Attempt attempt = attempts.remove(id);
        if (attempt != null && attempt.reader != null) {
            attempt.reader.close();
        }
        return Outcome.DONE;
    }

    private void expire(long now) {
        for (Long id : attempts.keySet().toArray(Long[]::new)) {
            Attempt attempt = attempts.get(id);
            if (attempt != null && now >= attempt.expiry) {
                release(id);
            }
        }
    }
}
