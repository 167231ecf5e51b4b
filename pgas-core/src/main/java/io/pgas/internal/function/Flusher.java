package io.pgas.internal.function;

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

    /** More than the programs' own backlog can be, which is half a ring for each rank. */
    private static final long CONGESTED_BYTES = 12 << 20;

    private static final int CONGESTED_HANDLERS = 1024;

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

            // Congestion ends at half the level at which it starts, since each change is a message to every rank.
            int scale = outboxes.isCongested() ? 2 : 1;
            outboxes.setCongested(scale * backlog > CONGESTED_BYTES
                    || scale * dispatcher.turn().suspended() > CONGESTED_HANDLERS);

            long now = System.nanoTime();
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
        dispatcher.turn().setStalled(stalled);
        if (stalled) {
            var cause = new IllegalStateException(
                    "no answer can arrive, since a handler has been blocked for PGAS_TIMEOUT;"
                            + " a handler must wait for a call with that future's own join or get, and hold no lock meanwhile");
            outboxes.all().forEach(outbox -> outbox.failAnswers(Answer::isAHandlers, cause));
        }
    }
}
