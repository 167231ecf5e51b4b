package io.pgas.internal.network;

import io.pgas.PgasException;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.CallQueue;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.route.Reply;
import io.pgas.internal.transport.Transport;
import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread steps a rank's {@link Endpoint}. A caller that waits for a reply steps it itself, which saves two thread
 * switches on a round trip. Otherwise the progress thread does, so peers are served whatever the application is doing.
 *
 * <p>Only one caller at a time spins; the rest park. While a caller is at work and no peer has asked for anything lately, the
 * progress thread stands by on a timer instead of the socket, where every reply would wake it for nothing. That timer
 * lengthens during a run of blocking calls.
 *
 * <p>Operations that nobody waits for yet wake the progress thread, except during {@link Bursts}, when their caller sends them a
 * datagram at a time. Should that caller not come back, the thread finds the rest when its timer ends. It never sleeps on the
 * socket past them: it announces that sleep and then looks for work, and a caller leaves work and then looks for that sleep.
 */
public final class Progress {
    private static final long TICK_NANOS = 1_000_000;
    private static final long RECENT_NANOS = 10_000_000;
    private static final long PATIENT_NANOS = 25_000;

    /** Sleeping through a short stall costs wake-ups on both sides, each slow enough to send the other side to sleep. */
    private static final long MOST_EXTRA_SPIN_NANOS = 400_000;

    /** After a long run of requests the progress thread spins on for this fraction of it. */
    private static final int EXTRA_SPIN_DIVISOR = 8;

    /** A caller that was waiting this recently is taken to be about to step again. */
    private static final long CALLER_AWAY_NANOS = 200_000;

    private static final long LONGEST_ABSENCE_NANOS = 4 * TICK_NANOS;
    /** A tick takes a core from a spinning thread, so during a long run of blocking calls it waits for this fraction of the run. */
    private static final int TICK_DIVISOR = 16;

    private static final long LONGEST_TICK_NANOS = 8 * TICK_NANOS;

    private enum Rest {
        NONE,
        STANDING_BY,
        ON_SOCKET
    }

    private final Transport transport;
    private final Endpoint endpoint;
    private final Consumer<Call> submit;
    private final Thread thread;
    private final Spinner spinner = new Spinner(PATIENT_NANOS);
    private final Bursts bursts = new Bursts(System.nanoTime());
    private final CallQueue calls = new CallQueue();
    private final Queue<Consumer<Endpoint>> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Publications> publishing = new ConcurrentLinkedQueue<>();

    /** Held while the endpoint or the transport is in use. */
    private final AtomicBoolean stepping = new AtomicBoolean();

    private final AtomicBoolean callerSpinning = new AtomicBoolean();
    private final AtomicInteger callersParked = new AtomicInteger();
    private volatile boolean callerStepped;
    private volatile boolean handedOver;
    private volatile boolean threadWantsToStep;
    private volatile Rest rest = Rest.NONE;
    private volatile @Nullable Supplier<RuntimeException> stopReason;
    private volatile boolean stopped;

    /** Guarded by {@link #stepping}, and taken by the thread whose step made it. */
    private @Nullable Publications deferred;

    /** Written under {@link #stepping}. A stale value only moves the end of a datagram. */
    private int takings;

    // Only the progress thread uses these.
    private long nanosUntilDue;
    private long payloadsSeen;
    private long requestsSeen;
    private long lastHelp = System.nanoTime();
    private long callingSince = System.nanoTime();
    private long lastRequest = System.nanoTime() - RECENT_NANOS;

    /** Makes the current thread the progress thread, which must then call {@link #run}. */
    Progress(Transport transport, Endpoint endpoint) {
        this.transport = transport;
        this.endpoint = endpoint;
        this.submit = endpoint::submit;
        this.thread = Thread.currentThread();
    }

    /** Returns the endpoint, for those of its methods that any thread may call. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Has the endpoint do something between two steps. */
    public void post(Consumer<Endpoint> task) {
        tasks.add(task);
        if (stopped) {
            failQueued();
        }
        handOver();
    }

    /** Puts a question to the endpoint between two steps, and waits for the answer. */
    public <T> T ask(Function<Endpoint, T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        post(new Question<>(question, answer));
        try {
            return answer.join();
        } catch (CancellationException unanswered) {
            throw stopFailure();
        }
    }

    /** Fails the calls in flight, closes the transport and waits for the progress thread to end. */
    public void stop() {
        requestStop(() -> new IllegalStateException("this rank was closed during the call"));
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException again) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    Thread thread() {
        return thread;
    }

    /** Queues a call. Its caller must then {@link #await} it, {@link #dispatch} it or {@link #handOver}. */
    void enqueue(Call call) {
        calls.add(call);
        if (stopped) {
            failQueued();
        }
    }

    /** Makes sure that the progress thread takes a step soon. */
    void handOver() {
        if (!handedOver) {
            handedOver = true;
            Rest current = rest;
            if (current == Rest.STANDING_BY) {
                LockSupport.unpark(thread);
            } else if (current == Rest.ON_SOCKET) {
                transport.wake();
            }
        }
    }

    /** Sees to it that an operation goes out, given whether it has filled a datagram. */
    void dispatch(int weight, boolean full) {
        bursts.onStarted(weight);
        boolean inBurst = bursts.areUnderWay();
        if (inBurst && full) {
            push();
        }
        if (!inBurst || rest == Rest.ON_SOCKET) {
            handOver();
        }
    }

    /** Returns a number that changes whenever the queued calls are taken. */
    int takings() {
        return takings;
    }

    /** Sends the queued calls, if nobody else is stepping. It receives nothing, since this thread may not complete futures. */
    void push() {
        if (takeCallersTurn()) {
            try {
                endpoint.advance(System.nanoTime());
                takeCalls();
                endpoint.send();
            } catch (RuntimeException | Error failure) {
                breakDown(failure);
            } finally {
                runElsewhere(endCallersTurn());
            }
        }
    }

    /** Keeps a publication until the end of the step during which this is called. */
    void defer(Runnable publication, Executor callbacks) {
        if (deferred == null) {
            deferred = new Publications(callbacks, publishing);
        }
        deferred.add(publication);
    }

    void await(Reply reply) {
        if (reply.isDone()) {
            return;
        }
        long start = System.nanoTime();
        bursts.onWait(start, reply.publishes());
        if (callerSpinning.compareAndSet(false, true)) {
            Publications gathered;
            try {
                gathered = spinUntilDone(reply, start);
            } finally {
                callerSpinning.set(false);
            }
            if (callersParked.get() > 0 || !reply.isDone()) {
                handOver();
            }
            if (gathered != null) {
                gathered.run();
            }
        }
        if (!reply.isDone()) {
            callersParked.incrementAndGet();
            // A spinning caller does the work meanwhile, and hands over when it leaves.
            if (!callerSpinning.get()) {
                handOver();
            }
            reply.sleepUntilDone();
            callersParked.decrementAndGet();
        }
        bursts.onWaitEnded(System.nanoTime());
    }

    void run() {
        try {
            serve();
        } catch (RuntimeException | Error failure) {
            breakDown(failure);
        } finally {
            shutDown();
        }
    }

    /** Returns the publications that are left to this thread. */
    private @Nullable Publications spinUntilDone(Reply reply, long start) {
        Publications gathered = null;
        long lastWork = start;
        do {
            if (takeCallersTurn()) {
                int work = 0;
                Publications made;
                try {
                    work = step();
                } catch (RuntimeException | Error failure) {
                    breakDown(failure);
                } finally {
                    made = endCallersTurn();
                }
                if (!reply.publishes()) {
                    runElsewhere(made);
                } else if (gathered == null) {
                    gathered = made;
                } else if (made != null) {
                    gathered.addAll(made);
                }
                if (work > 0 && !reply.isDone()) {
                    // Traffic earns more spinning, but not for ever: it may all be somebody else's.
                    lastWork = start + Math.min(System.nanoTime() - start, TICK_NANOS);
                }
            }
        } while (!reply.isDone()
                && (Thread.currentThread().isVirtual()
                        ? spinner.spinInPlace(lastWork)
                        : spinner.spin(lastWork, MOST_EXTRA_SPIN_NANOS)));
        return gathered;
    }

    private boolean takeCallersTurn() {
        return !threadWantsToStep && stepping.compareAndSet(false, true);
    }

    private @Nullable Publications endCallersTurn() {
        Publications made = endTurn();
        if (!callerStepped) {
            callerStepped = true;
        }
        return made;
    }

    private @Nullable Publications endTurn() {
        Publications made = deferred;
        deferred = null;
        stepping.setRelease(false);
        return made;
    }

    private static void runElsewhere(@Nullable Publications publications) {
        if (publications != null) {
            publications.runElsewhere();
        }
    }

    private void serve() {
        long lastWork = System.nanoTime();
        long awakeSince = lastWork;
        long lastStep = lastWork;
        long nextMaintenance = lastWork;
        while (stopReason == null) {
            boolean needed = handedOver;
            boolean callerAtWork = callerStepped;
            if (needed) {
                handedOver = false;
            }
            if (callerAtWork) {
                callerStepped = false;
            }
            long now = System.nanoTime();
            boolean leftToCaller = callerAtWork && !needed;
            if (!isOnlyCalling(now)) {
                callingSince = now;
            }
            if (leftToCaller && mayStandBy(now) && isCallerNear(now) && now - lastStep < LONGEST_ABSENCE_NANOS) {
                // A step would hold the caller up, and take its replies.
                rest(Rest.STANDING_BY);
                continue;
            }
            lastStep = now;
            boolean maintain = now - nextMaintenance >= 0;
            if (maintain) {
                nextMaintenance = now + TICK_NANOS;
                helpStuckPublishers(now);
            }
            long payloadsBefore = payloadsSeen;
            long requestsBefore = requestsSeen;
            boolean worked = stepAsProgressThread(maintain, now) > 0;
            // Keep-alives and housekeeping are seldom followed by more, so they earn no spinning.
            if (needed || (worked && (payloadsSeen != payloadsBefore || requestsSeen != requestsBefore))) {
                lastWork = System.nanoTime();
            }
            if (leftToCaller && mayStandBy(now)) {
                rest(Rest.STANDING_BY);
                awakeSince = System.nanoTime();
                nextMaintenance = now;
            } else if (!worked && !spinner.spin(lastWork, extraSpinAfter(lastWork - awakeSince))) {
                rest(Rest.ON_SOCKET);
                awakeSince = System.nanoTime();
                if (awakeSince - now > TICK_NANOS) {
                    callingSince = awakeSince;
                }
                nextMaintenance = now;
            }
        }
    }

    private void helpStuckPublishers(long now) {
        if (now - lastHelp >= TICK_NANOS) {
            lastHelp = now;
            publishing.forEach(Publications::helpIfStuck);
        }
    }

    private static long extraSpinAfter(long busyNanos) {
        return Math.clamp(busyNanos / EXTRA_SPIN_DIVISOR, 0, MOST_EXTRA_SPIN_NANOS);
    }

    private boolean mayStandBy(long now) {
        return callersParked.get() == 0 && now - lastRequest >= RECENT_NANOS;
    }

    /** Tells whether the application is making blocking calls, and neither it nor a peer leaves work for this thread. */
    private boolean isOnlyCalling(long now) {
        return (isCallerNear(now) || callersParked.get() > 0)
                && now - lastRequest >= RECENT_NANOS
                && !bursts.mayBegin();
    }

    private boolean isCallerNear(long now) {
        return callerSpinning.get() || bursts.nanosSinceWait(now) < CALLER_AWAY_NANOS;
    }

    private void rest(Rest how) {
        rest = how;
        if (!handedOver && stopReason == null) {
            if (how == Rest.STANDING_BY) {
                long run = System.nanoTime() - callingSince;
                LockSupport.parkNanos(Math.clamp(run / TICK_DIVISOR, TICK_NANOS, LONGEST_TICK_NANOS));
            } else if (calls.isEmpty() && !callerStepped) {
                transport.sleep(publishing.isEmpty() ? nanosUntilDue : Math.min(nanosUntilDue, RECENT_NANOS));
            }
        }
        rest = Rest.NONE;
    }

    private int stepAsProgressThread(boolean maintain, long now) {
        takeTurn();
        try {
            // The step comes first, so that housekeeping does not delay the request that woke this thread.
            int work = step();
            if (maintain) {
                work += transport.maintain();
            }
            nanosUntilDue = endpoint.nanosUntilDue();
            payloadsSeen = endpoint.payloadFrames();
            if (endpoint.requestsServed() != requestsSeen) {
                requestsSeen = endpoint.requestsServed();
                lastRequest = now;
            }
            return work;
        } finally {
            runElsewhere(endTurn());
        }
    }

    private void takeTurn() {
        if (!stepping.compareAndSet(false, true)) {
            threadWantsToStep = true;
            long start = System.nanoTime();
            while (!stepping.compareAndSet(false, true)) {
                if (!spinner.spin(start)) {
                    LockSupport.parkNanos(1_000);
                }
            }
            threadWantsToStep = false;
        }
    }

    private int step() {
        endpoint.advance(System.nanoTime());
        int work = 0;
        for (Consumer<Endpoint> task = tasks.poll(); task != null; task = tasks.poll()) {
            task.accept(endpoint);
            work++;
        }
        return work + takeCalls() + endpoint.step();
    }

    private int takeCalls() {
        int taken = calls.drain(submit);
        if (taken > 0) {
            takings++;
        }
        return taken;
    }

    private void breakDown(Throwable failure) {
        System.getLogger("io.pgas").log(Level.ERROR, "the network has failed", failure);
        requestStop(() -> new PgasException("this rank's network has failed: " + failure.getMessage(), failure));
    }

    private synchronized void requestStop(Supplier<RuntimeException> reason) {
        if (stopReason == null) {
            stopReason = reason;
            handOver();
        }
    }

    /** Keeps the turn for good, so that no caller touches the closed transport. */
    private void shutDown() {
        takeTurn();
        try (transport) {
            endpoint.failCalls(this::stopFailure);
            endpoint.acknowledgeAll();
            stopped = true;
            failQueued();
            publishing.forEach(Publications::runElsewhere);
            endpoint.step();
        } catch (RuntimeException failure) {
            System.getLogger("io.pgas").log(Level.DEBUG, "the network did not close cleanly", failure);
        }
    }

    private synchronized void failQueued() {
        calls.drain(call -> call.completion().failed(stopFailure()));
        for (Consumer<Endpoint> task = tasks.poll(); task != null; task = tasks.poll()) {
            if (task instanceof Question<?> question) {
                question.answer.cancel(false);
            }
        }
    }

    private RuntimeException stopFailure() {
        Supplier<RuntimeException> reason = stopReason;
        return reason == null ? new PgasException("this rank's network has failed") : reason.get();
    }

    private record Question<T>(Function<Endpoint, T> question, CompletableFuture<T> answer)
            implements Consumer<Endpoint> {
        @Override
        public void accept(Endpoint endpoint) {
            try {
                answer.complete(question.apply(endpoint));
            } finally {
                answer.cancel(false);
            }
        }
    }
}
