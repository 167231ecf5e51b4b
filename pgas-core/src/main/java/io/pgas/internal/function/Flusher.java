package io.pgas.internal.function;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Does what must not depend on a caller or a handler coming back: it sends what has been packed for a moment, announces congestion,
 * and ends the calls that will never be answered. It runs no users' code.
 */
final class Flusher {
    /** How long a call may wait for company. */
    private static final long LINGER_NANOS = 200_000;

    private static final long STUCK_LINGER_NANOS = 2_000_000;
    private static final long CHECK_NANOS = 50_000_000;

    /** Time for a handler whose call has failed to give up the lock, before other callers are suspected of holding it. */
    private static final long LOCK_GRACE_NANOS = 1_000_000_000;

    private static final String STALL = "no answer can arrive, since a handler has been blocked for PGAS_TIMEOUT;"
            + " a handler must wait with a call's own join or get, or else with RemoteFunctions.join,"
            + " and a thread that waits for a call must hold no lock that handlers take";

    private final Congestion congestion = new Congestion();
    private final Outboxes outboxes;
    private final Dispatcher dispatcher;
    private final long timeoutNanos;
    private long lastHandled;
    private long lastProgress = System.nanoTime();
    private volatile boolean isStopped;

    Flusher(Outboxes outboxes, Dispatcher dispatcher, Duration timeout) {
        this.outboxes = outboxes;
        this.dispatcher = dispatcher;
        this.timeoutNanos = timeout.toNanos();
    }

    void run() {
        long lastCheck = System.nanoTime();
        long lastBacklog = 0;
        long linger = LINGER_NANOS;
        while (!isStopped) {
            if (!outboxes.isCongested()) {
                outboxes.unflushed().awaitAny(CHECK_NANOS);
            }
            LockSupport.parkNanos(linger);
            long backlog = outboxes.flush();
            linger = backlog > 0 && backlog == lastBacklog ? Math.min(2 * linger, STUCK_LINGER_NANOS) : LINGER_NANOS;
            lastBacklog = backlog;

            long now = System.nanoTime();
            Turn turn = dispatcher.turn();
            outboxes.setCongested(congestion.update(backlog, turn.suspended(), turn.resumed(), now));
            if (now - lastCheck >= CHECK_NANOS) {
                lastCheck = now;
                outboxes.all().forEach(Outbox::checkReceiver);
                checkForStall(now);
            }
        }
    }

    void stop() {
        isStopped = true;
    }

    /** A handler that waits for an answer in some way that keeps its turn, such as on a latch, keeps that answer from arriving. */
    private void checkForStall(long now) {
        long handled = dispatcher.handled();
        if (handled != lastHandled || !dispatcher.turn().isHolderBlocked()) {
            lastHandled = handled;
            lastProgress = now;
        }
        boolean stalled = now - lastProgress > timeoutNanos;
        if (stalled && !dispatcher.turn().isStalled()) {
            System.getLogger("io.pgas").log(Level.WARNING, STALL);
        }
        dispatcher.turn().setStalled(stalled);
        if (stalled) {
            // A lock may be held by any caller. Otherwise the wait may just be long, and a program's own calls are left
            // to outlast it.
            boolean anyCaller = now - lastProgress - timeoutNanos > LOCK_GRACE_NANOS
                    && dispatcher.turn().isHolderAtALock();
            var cause = new IllegalStateException(STALL);
            outboxes.all().forEach(outbox -> outbox.failAnswers(call -> anyCaller || call.mayBeAHandlers(), cause));
        }
    }
}
