package io.pgas.internal.function;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.internal.runtime.RunningRank;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One rank's remote functions, from their start to their close.
 *
 * <p>That all calls are done is found by counting in waves (Mattern's four-counter method). Each wave sums, over all ranks, the
 * messages posted and those handled. A message counts as handled only after all that it led to has been posted, both counts only grow,
 * and handled never exceeds posted. So if one wave's handled equals the next one's posted, they were equal between the two waves, and
 * then nothing was on its way or running. A wave is a collective, so it throws if a rank is lost.
 */
public final class Functions {
    private static final int POSTED = 0;
    private static final int HANDLED = 1;
    private static final int BROKEN = 2;
    private static final int CLOSING = 3;
    private static final long LONGEST_PAUSE_NANOS = 5_000_000;

    private final RunningRank host;
    private final Rings rings;
    private final Outboxes outboxes;
    private final Dispatcher dispatcher;
    private final Flusher flusher;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private volatile boolean closing;

    /** A collective. Calls that arrive wait for {@link #start}. */
    public Functions(Pgas pgas, Registry registry) {
        this.host = (RunningRank) pgas;
        this.rings = new Rings(pgas);
        this.outboxes = new Outboxes(rings, host.callbacks());
        this.dispatcher = new Dispatcher("pgas-handler-" + pgas.rank(), rings, outboxes, registry, this::fail);
        this.flusher = new Flusher(outboxes, dispatcher, host.timeout());
    }

    public void start() {
        dispatcher.turn().startSuccessor();
        Thread.ofPlatform()
                .name("pgas-flusher-" + host.rank())
                .daemon()
                .inheritInheritableThreadLocals(false)
                .uncaughtExceptionHandler((_, failure) -> fail(failure))
                .start(() -> RunningRank.runWhileClosing(flusher::run));
    }

    public void send(int rank, Callee callee, byte[] argument) {
        post(rank, callee, argument, null);
    }

    /** Starts a call. The decoder is given null for a null result. */
    public <R extends @Nullable Object> CompletableFuture<R> call(
            int rank, Callee callee, byte[] argument, Function<byte @Nullable [], R> decoder) {
        Answer<R> answer = new Answer<>(dispatcher, decoder);
        try {
            post(rank, callee, argument, answer);
        } catch (PgasException failure) {
            answer.completeExceptionally(failure);
        }
        return answer;
    }

    /** Joins any future as a call's own would be joined. */
    public <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        try (var _ = dispatcher.beforeWaitingFor(future)) {
            return future.join();
        }
    }

    public void quiesce() {
        refuseHandler("quiesce");
        if (closing) {
            throw closed();
        }
        awaitQuiet(false);
        host.barrier();
        dispatcher.throwFailedSends();
    }

    /** Runs in the background if the other ranks are late, as a window's close does. */
    public void close() {
        refuseHandler("close");
        closing = true;
        rings.window().closeAfter(this::finish);
    }

    private void post(int rank, Callee callee, byte[] argument, @Nullable Answer<?> answer) {
        host.route(rank);
        Outbox outbox = outboxes.to(rank);
        outbox.throwIfFailed();
        boolean mayWait = !dispatcher.isRunningOnThisThread();
        if (mayWait) {
            outboxes.awaitNoCongestion();
        }
        if (outbox.call(callee, argument, answer) && mayWait) {
            outbox.awaitRoom();
        }
    }

    private void awaitQuiet(boolean isClosing) {
        long start = System.nanoTime();
        long handledBefore = -1;
        while (true) {
            outboxes.flush();
            long[] sums = new long[CLOSING + 1];
            sums[HANDLED] = dispatcher.handled();
            sums[POSTED] = outboxes.all().stream().mapToLong(Outbox::posted).sum();
            boolean isBroken = outboxes.all().stream().anyMatch(Outbox::hasFailed);
            sums[BROKEN] = isBroken ? 1 : 0;
            sums[CLOSING] = isClosing ? 1 : 0;
            host.allReduce(Reduction.SUM, Span.of(sums));
            if (sums[CLOSING] % host.size() != 0) {
                throw new PgasException(
                        "rank " + firstRankThat(isClosing)
                                + " is closing its remote functions while others quiesce; all must make the same collective calls");
            }
            if (sums[BROKEN] > 0) {
                int broken = firstRankThat(isBroken);
                outboxes.all().forEach(Outbox::throwIfFailed);
                throw new PgasException(
                        "rank " + broken + " could not deliver all its calls and answers; its own exception says why");
            }
            if (sums[POSTED] == handledBefore) {
                return;
            }
            handledBefore = sums[HANDLED];
            if (sums[POSTED] != sums[HANDLED]) {
                LockSupport.parkNanos(Math.min((System.nanoTime() - start) / 8, LONGEST_PAUSE_NANOS));
            }
        }
    }

    /** A collective. */
    private int firstRankThat(boolean holds) {
        return (int) host.allReduce(Reduction.MIN, holds ? host.rank() : Long.MAX_VALUE);
    }

    private void finish() {
        boolean isQuiet = false;
        try {
            awaitQuiet(true);
            isQuiet = true;
        } finally {
            stop(closed(), !isQuiet);
            rings.closeView();
        }
        dispatcher.throwFailedSends();
    }

    private void fail(Throwable cause) {
        stop(
                cause instanceof RuntimeException known
                        ? known
                        : new PgasException(
                                "the remote functions of rank " + host.rank() + " have failed: " + cause, cause),
                true);
    }

    private void stop(RuntimeException cause, boolean tellOthers) {
        if (stopped.compareAndSet(false, true)) {
            flusher.stop();
            dispatcher.stop();
            outboxes.all().forEach(outbox -> outbox.fail(cause, tellOthers));
        }
    }

    private static IllegalStateException closed() {
        return new IllegalStateException("the remote functions are closed");
    }

    private void refuseHandler(String call) {
        if (dispatcher.isRunningOnThisThread()) {
            throw new IllegalStateException(call + "() waits for all handlers, so a handler cannot call it");
        }
    }
}
