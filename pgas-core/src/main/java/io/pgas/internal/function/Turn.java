package io.pgas.internal.function;

import io.pgas.internal.runtime.RunningRank;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The right to dispatch, which one thread holds at a time, so that handlers run one at a time and yet may wait for answers.
 *
 * <p>A <i>successor</i> is a thread that has been counted and will take the turn: a new one, or a handler whose wait has ended. The
 * holder lets go only if there is one: between messages it then ends, and before a wait it starts one if need be. Whoever takes the turn
 * dispatches once its own handler has returned. So somebody always holds the turn or is about to, and no thread is left over.
 */
final class Turn {
    /** Beyond so many waiting handlers, successors are virtual threads. */
    private static final int MOST_PLATFORM_THREADS = 64;

    private static final long STALL_CHECK_MILLIS = 100;

    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicInteger successors = new AtomicInteger();
    private final AtomicInteger suspended = new AtomicInteger();
    private final AtomicLong resumed = new AtomicLong();
    private final Executor platformThreads;
    private final Runnable loop;
    private final Runnable wakeHolder;
    private volatile @Nullable Thread holder;
    private volatile boolean isStalled;

    /** Takes what a holder does until it {@link #isWanted}, and what interrupts its sleep. */
    Turn(String threadName, Runnable loop, Runnable wakeHolder) {
        this.loop = loop;
        this.wakeHolder = wakeHolder;
        this.platformThreads = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                Thread.ofPlatform()
                        .name(threadName)
                        .daemon()
                        .inheritInheritableThreadLocals(false)
                        .factory());
    }

    boolean isHeld() {
        return lock.isHeldByCurrentThread();
    }

    boolean isWanted() {
        return successors.get() > 0;
    }

    /** Returns how many handlers are waiting. */
    int suspended() {
        return suspended.get();
    }

    /** Returns how many waits have ended. */
    long resumed() {
        return resumed.get();
    }

    /** Tells whether the holder is a virtual thread that could leave the work to one that needs no carrier. */
    boolean isHeldByNeedlessVirtualThread() {
        return Thread.currentThread().isVirtual() && suspended() < MOST_PLATFORM_THREADS;
    }

    /** Tells whether the holder is in a wait that has no end of its own. */
    boolean isHolderBlocked() {
        Thread thread = holder;
        Thread.State state = thread == null ? null : thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.BLOCKED;
    }

    /** Tells whether the holder waits for a monitor or one of the JDK's locks. */
    boolean isHolderAtALock() {
        Thread thread = holder;
        if (thread == null) {
            return false;
        }
        Object blocker = LockSupport.getBlocker(thread);
        Class<?> awaited = blocker == null ? Object.class : blocker.getClass().getNestHost();
        return thread.getState() == Thread.State.BLOCKED
                || Lock.class.isAssignableFrom(awaited)
                || ReadWriteLock.class.isAssignableFrom(awaited);
    }

    boolean isStalled() {
        return isStalled;
    }

    void setStalled(boolean stalled) {
        isStalled = stalled;
    }

    void startSuccessor() {
        successors.incrementAndGet();
        try {
            startThread();
        } catch (Error noThread) {
            successors.decrementAndGet();
            throw noThread;
        }
    }

    /** Lets go, for a handler that is about to wait. */
    void suspend() {
        if (!isWanted()) {
            startSuccessor();
        }
        suspended.incrementAndGet();
        release();
    }

    /**
     * Takes the turn again after {@link #suspend}.
     *
     * @throws IllegalStateException without it, if the holder has stalled; it may be waiting for a lock that this handler holds
     */
    void resume() {
        successors.incrementAndGet();
        wakeHolder.run();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (lock.tryLock(STALL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                        onTaken();
                        return;
                    }
                } catch (InterruptedException kept) {
                    interrupted = true;
                }
                if (isStalled) {
                    // Takes this thread's place among the successors.
                    startThread();
                    throw new IllegalStateException("this handler cannot go on, since another has been blocked for"
                            + " PGAS_TIMEOUT; a handler must hold no lock while it waits for a call");
                }
            }
        } finally {
            suspended.decrementAndGet();
            resumed.incrementAndGet();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Makes sure of the turn after a handler, whose {@link #resume} may have failed. */
    void reclaim() {
        if (!isHeld()) {
            successors.incrementAndGet();
            wakeHolder.run();
            take();
        }
    }

    private void startThread() {
        Runnable work = () -> RunningRank.runWhileClosing(() -> {
            take();
            try {
                loop.run();
            } finally {
                release();
            }
        });
        if (suspended() < MOST_PLATFORM_THREADS) {
            platformThreads.execute(work);
        } else {
            Thread.ofVirtual().inheritInheritableThreadLocals(false).start(work);
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // It is held across handlers.
    private void take() {
        lock.lock();
        onTaken();
    }

    private void onTaken() {
        holder = Thread.currentThread();
        successors.decrementAndGet();
    }

    private void release() {
        holder = null;
        lock.unlock();
    }
}
