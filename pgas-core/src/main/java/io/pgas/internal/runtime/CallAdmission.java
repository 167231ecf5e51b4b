package io.pgas.internal.runtime;

import io.pgas.PgasException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a call may start: not once its rank has closed or has failed, and not ahead of a window's close. */
final class CallAdmission {
    /** Does the library's own work, which goes on after the user has closed the rank. */
    private static final class InternalThread extends Thread {
        InternalThread(String name, Runnable task) {
            super(task, name);
        }
    }

    private final String owner;
    private final Map<Thread, Runnable> waits = new ConcurrentHashMap<>();
    private volatile boolean closed;
    private volatile boolean stopped;
    private volatile @Nullable Supplier<PgasException> failure;

    CallAdmission(String owner) {
        this.owner = owner;
    }

    /** Starts a daemon thread whose calls are admitted until {@link #stop}. */
    static Thread startInternal(String name, Runnable task) {
        Thread thread = new InternalThread(name, task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Tells whether every call is admitted at once, so that none need ask. */
    boolean isUnrestricted() {
        return !isRefusing() && waits.isEmpty();
    }

    boolean isRefusing() {
        return closed || failure != null;
    }

    /** Returns when the calling thread may start a call. */
    void admit() {
        if (!waits.isEmpty()) {
            Runnable wait = waits.get(Thread.currentThread());
            if (wait != null && !closed && !isCleaningUp()) {
                wait.run();
            }
        }
        check();
    }

    /** Throws if the calling thread may not start a call, and never waits. */
    void check() {
        if (closed && (stopped || !(Thread.currentThread() instanceof InternalThread))) {
            throw new IllegalStateException(owner + " has closed; join again to go on");
        }
        Supplier<PgasException> refusal = failure;
        if (refusal != null) {
            throw refusal.get();
        }
    }

    /** Makes this thread run {@code wait} before each call, until that is cancelled. */
    void delayCalls(Runnable wait) {
        waits.put(Thread.currentThread(), wait);
    }

    /** Takes back {@link #delayCalls}. */
    void cancelDelay(Thread thread, Runnable wait) {
        waits.remove(thread, wait);
    }

    void fail(Supplier<PgasException> refusal) {
        failure = refusal;
    }

    /** Refuses the user's calls. */
    void close() {
        closed = true;
    }

    /** Refuses the library's own calls too. */
    void stop() {
        stopped = true;
        closed = true;
    }

    /** Closing and unlocking may be an exception on its way out, which a wait for other ranks would hide for ever. */
    private static boolean isCleaningUp() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getMethodName)
                        .anyMatch(method -> method.equals("close") || method.equals("unlock")));
    }
}
