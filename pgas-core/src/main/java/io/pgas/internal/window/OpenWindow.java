package io.pgas.internal.window;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Segment;
import io.pgas.Window;
import io.pgas.internal.collective.Collectives;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** One rank's handle on a window: three longs for each part, a {@link PartLock} for each part that it has locked, and its {@link Epochs}. */
public final class OpenWindow implements Window {
    private static final int POINTER = 0;
    private static final int BYTES = 1;
    private static final int LOCK = 2;
    private static final int FIELDS = 3;

    /** Runs whether or not the step before it fails, and does not hide that failure. */
    private interface Detaching extends AutoCloseable {
        @Override
        void close();
    }

    private final Windows windows;
    private final Collectives collectives;
    private final long number;
    private final long[] parts;
    private final List<Segment> own;
    private final ConcurrentMap<Integer, PartLock> locks = new ConcurrentHashMap<>();
    private final Epochs epochs;
    private final AtomicBoolean closed = new AtomicBoolean();

    OpenWindow(Windows windows, Collectives collectives, long number, long[] parts, List<Segment> own) {
        this.windows = windows;
        this.collectives = collectives;
        this.number = number;
        this.parts = parts;
        this.own = own;
        long lockBytes = LockHandler.segmentBytes(windows.host.size());
        this.epochs = new Epochs(
                windows.host.memory(),
                collectives.peers(),
                collectives.members(),
                rank -> new GlobalPtr(field(rank, LOCK)).plus(lockBytes));
    }

    static long[] describePart(Segment data, Segment lock) {
        return new long[] {
            data.pointer().bits(), data.byteSize(), lock.pointer().bits()
        };
    }

    @Override
    public GlobalPtr pointer(int rank) {
        return new GlobalPtr(field(rank, POINTER));
    }

    @Override
    public long byteSize(int rank) {
        return field(rank, BYTES);
    }

    @Override
    public void fence() {
        checkOpen();
        windows.flushAround.accept(() -> collectives.fence(number));
    }

    @Override
    public void lock(int rank) {
        checkOpen();
        lockOf(rank).acquire(true);
    }

    @Override
    public void lockShared(int rank) {
        checkOpen();
        lockOf(rank).acquire(false);
    }

    @Override
    public boolean tryLock(int rank) {
        checkOpen();
        return lockOf(rank).tryAcquire(true);
    }

    @Override
    public boolean tryLockShared(int rank) {
        checkOpen();
        return lockOf(rank).tryAcquire(false);
    }

    @Override
    public void unlock(int rank) {
        lockOf(rank)
                .release(() -> windows.host.memory().flush(collectives.members().clusterRank(rank)));
    }

    @Override
    public void post(int... origins) {
        checkOpen();
        epochs.post(origins);
    }

    @Override
    public void start(int... targets) {
        checkOpen();
        epochs.start(targets);
    }

    @Override
    public void complete() {
        checkOpen();
        epochs.complete();
    }

    @Override
    public void awaitCompletion() {
        checkOpen();
        epochs.awaitCompletion();
    }

    @Override
    public boolean testCompletion() {
        checkOpen();
        return epochs.testCompletion();
    }

    @Override
    public void close() {
        closeAfter(() -> {});
    }

    /** Closes, and first runs the last step of whatever lies in this window. Like the rest, that may end after this has returned. */
    public void closeAfter(Runnable lastStep) {
        if (closed.compareAndSet(false, true)) {
            windows.host.closeWindow(collectives, () -> {
                try (Detaching _ = this::detachWithAll) {
                    lastStep.run();
                }
            });
        }
    }

    public GlobalMemory memory() {
        return windows.host.memory();
    }

    @Override
    public String toString() {
        return "Window[" + number + "]";
    }

    private void detachWithAll() {
        try {
            windows.flushAround.accept(() -> {
                collectives.closeWindow(number);
                own.forEach(Segment::close);
            });
        } finally {
            collectives.release();
        }
    }

    private PartLock lockOf(int rank) {
        return locks.computeIfAbsent(
                rank, _ -> new PartLock(field(rank, LOCK), windows.host.rank(), collectives.peers()));
    }

    private long field(int rank, int field) {
        int size = parts.length / FIELDS;
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a window has parts on ranks 0 to " + (size - 1) + ", not on " + rank);
        }
        return parts[rank * FIELDS + field];
    }

    private void checkOpen() {
        if (closed.get()) {
            throw new IllegalStateException("window " + number + " is closed");
        }
    }
}
