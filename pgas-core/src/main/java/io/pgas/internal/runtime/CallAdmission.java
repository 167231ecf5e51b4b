package io.pgas.internal.runtime;

import io.pgas.PgasException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides whether a call may start: not once its rank has closed or has failed, and not ahead of a window's close. */
final class CallAdmission {
    /** Bound during work that goes on after the user has closed the rank. */
    private static final ScopedValue<Boolean> INTERNAL = ScopedValue.newInstance();

    private final String owner;
    private volatile @Nullable Runnable delay;
    private volatile boolean closed;
    private volatile boolean stopped;
    private volatile @Nullable Supplier<PgasException> failure;

    CallAdmission(String owner) {
        this.owner = owner;
    }

    /** Starts a daemon thread whose calls are admitted until {@link #stop}. */
    static Thread startInternal(String name, Runnable task) {
        return Thread.ofPlatform().name(name).daemon().start(() -> runInternal(task));
    }

    /** Runs a task whose calls are admitted until {@link #stop}. */
    static void runInternal(Runnable task) {
        ScopedValue.where(INTERNAL, true).run(task);
    }

    /** Tells whether the calling thread is in {@link #runInternal}. */
    static boolean isInternal() {
        return INTERNAL.isBound();
    }

    /** Tells whether every call is admitted at once, so that none need ask. */
    boolean isUnrestricted() {
        return !isRefusing() && delay == null;
    }

    boolean isRefusing() {
        return closed || failure != null;
    }

    /** Returns when the calling thread may start a call. */
    void admit() {
        Runnable wait = delay;
        if (wait != null && !closed && !isInternal()) {
            wait.run();
        }
        check();
    }

    /** Throws if the calling thread may not start a call, and never waits. */
    void check() {
        if (closed && (stopped || !isInternal())) {
            throw new IllegalStateException(owner + " has closed; join again to go on");
        }
        Supplier<PgasException> refusal = failure;
        if (refusal != null) {
            throw refusal.get();
        }
    }

    /** Has each of the user's calls run {@code wait} first; null ends that. */
    void delayCalls(@Nullable Runnable wait) {
        delay = wait;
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
}
