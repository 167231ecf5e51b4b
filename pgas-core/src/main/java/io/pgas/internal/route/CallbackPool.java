package io.pgas.internal.route;

import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs users' code, which may block, in order of arrival and without needing a carrier of virtual threads.
 *
 * <p>One worker runs all tasks as long as it keeps up. While tasks wait, a monitor doubles the workers each time that a task has
 * waited for a whole tick. Beyond {@link #MOST_PLATFORM_WORKERS}, or the system's limit on threads, they are virtual. All take
 * from one queue, so a virtual worker that finds no carrier holds no task back. Idle threads end by themselves, so there is nothing to close.
 */
public final class CallbackPool implements Executor {
    public static final int MOST_PLATFORM_WORKERS = 256;

    private static final long TICK_NANOS = 1_000_000;
    private static final long IDLE_SECONDS = 1;

    private final Executor platformThreads;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicLong submitted = new AtomicLong();
    private final AtomicLong taken = new AtomicLong();
    private final AtomicInteger platformWorkers = new AtomicInteger();
    private final AtomicInteger virtualWorkers = new AtomicInteger();
    private final AtomicBoolean monitoring = new AtomicBoolean();

    // Workers that have been asked for and have yet to run. More of the same kind would not help.
    private final AtomicInteger platformStarting = new AtomicInteger();
    private final AtomicInteger virtualStarting = new AtomicInteger();

    /** How many platform workers are taken to be blocked. A race only makes a task wait for the monitor. */
    private volatile int blocked;

    public CallbackPool(String threadName) {
        this(Thread.ofPlatform()
                .name(threadName)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .factory());
    }

    CallbackPool(ThreadFactory threads) {
        platformThreads = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), threads);
    }

    @Override
    public void execute(Runnable task) {
        submitted.incrementAndGet();
        tasks.add(task);
        if (!addPlatformWorker(blocked + 1) && !monitoring.get() && monitoring.compareAndSet(false, true)) {
            try {
                platformThreads.execute(this::monitor);
            } catch (Error noThread) {
                monitoring.set(false);
                throw noThread;
            }
        }
    }

    /** Starts a worker unless there are {@code limit} already, and tells whether it did. */
    private boolean addPlatformWorker(int limit) {
        if (!claimPlace(limit)) {
            return false;
        }
        platformStarting.incrementAndGet();
        try {
            platformThreads.execute(this::workOnPlatform);
        } catch (Error noThread) {
            platformStarting.decrementAndGet();
            platformWorkers.decrementAndGet();
            throw noThread;
        }
        return true;
    }

    private boolean claimPlace(int limit) {
        int most = Math.min(limit, MOST_PLATFORM_WORKERS);
        return platformWorkers.get() < most
                && platformWorkers.getAndUpdate(count -> count < most ? count + 1 : count) < most;
    }

    private void workOnPlatform() {
        platformStarting.decrementAndGet();
        do {
            runTasks();
            int others = platformWorkers.decrementAndGet();
            blocked = Math.min(blocked, others);
        } while (!tasks.isEmpty() && claimPlace(blocked + 1));
    }

    private void workOnVirtual() {
        virtualStarting.decrementAndGet();
        runTasks();
        virtualWorkers.decrementAndGet();
    }

    private void runTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            taken.incrementAndGet();
            try {
                task.run();
            } catch (Throwable failure) {
                System.getLogger("io.pgas").log(Level.WARNING, "a callback failed", failure);
            }
            // An interrupt that one task leaves is not meant for the next.
            Thread.interrupted();
        }
    }

    private void monitor() {
        do {
            try {
                while (!tasks.isEmpty()) {
                    long due = submitted.get();
                    LockSupport.parkNanos(TICK_NANOS);
                    grow(due - taken.get());
                }
            } finally {
                monitoring.set(false);
            }
        } while (!tasks.isEmpty() && monitoring.compareAndSet(false, true));
    }

    private void grow(long overdue) {
        if (overdue <= 0 || platformStarting.get() > 0) {
            return;
        }
        int workers = platformWorkers.get();
        blocked = workers;
        long wanted = Math.min(overdue, Math.max(1, workers + virtualWorkers.get()));
        boolean atLimit = workers == MOST_PLATFORM_WORKERS;
        try {
            while (wanted > 0 && addPlatformWorker(MOST_PLATFORM_WORKERS)) {
                wanted--;
            }
        } catch (OutOfMemoryError noThread) {
            atLimit = true;
        }
        if (atLimit && virtualStarting.get() == 0) {
            for (; wanted > 0; wanted--) {
                virtualWorkers.incrementAndGet();
                virtualStarting.incrementAndGet();
                Thread.startVirtualThread(this::workOnVirtual);
            }
        }
    }
}
