package io.pgas.internal.network;

import io.pgas.PgasException;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.network.DutyCycle.Work;
import io.pgas.internal.network.IdlePolicy.Rest;
import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.route.Reply;
import io.pgas.internal.transport.Transport;
import java.lang.System.Logger.Level;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which thread does a rank's {@link DutyCycle}. A caller that waits for a reply steps it itself, which saves two thread
 * switches on a round trip. Only one caller at a time does so; the rest yield for a moment, and then park. Otherwise the progress thread runs it, and rests as
 * its {@link IdlePolicy} says, so peers are served whatever the application is doing.
 *
 * <p>Operations that nobody waits for yet wake the progress thread, except during {@link Bursts}, when their caller sends them a
 * datagram at a time. Should that caller not come back, the thread finds the rest when its timer ends. It never sleeps on the
 * socket past them: it announces that sleep and then looks for work, and a caller leaves work and then looks for that sleep.
 *
 * <p>The endpoint confines what it can to one call. Whatever escapes it leaves a state that cannot be trusted, so it ends the
 * network: nobody steps again, every call fails, and the port is closed.
 */
public final class Progress {
    private static final long PATIENT_NANOS = 25_000;

    /** A caller that was waiting this recently is taken to be about to step again. */
    private static final long CALLER_AWAY_NANOS = 200_000;

    /** The longest sleep while futures are being completed, since the thread at work on them may be stuck. */
    private static final long PUBLISHING_SLEEP_NANOS = 10_000_000;

    private static final long MEMORY_RETRY_NANOS = 50_000_000;

    /** With more waiting callers than this, their turns on the cores cost more than waking them does. */
    private static final int MOST_YIELDING_CALLERS = 16;

    /** A yield may take this long for each other caller before the core counts as taken by a thread that computes. */
    private static final long CALLER_TURN_NANOS = 100_000;

    private final Transport transport;
    private final Endpoint endpoint;
    private final DutyCycle cycle;
    private final IdlePolicy idle;
    private final boolean callersStep;
    private final Thread thread;
    private final Spinner spinner = new Spinner(PATIENT_NANOS);
    private final Spinner yielder = new Spinner(0);
    private final Spinner batcher = new Spinner(0);
    private final Bursts bursts = new Bursts(System.nanoTime());
    private final Queue<Publications> publishing = new ConcurrentLinkedQueue<>();
    private final CountDownLatch failed = new CountDownLatch(1);

    /** The "turn": a lock, held by the one thread that is using the endpoint or the transport. */
    private final AtomicBoolean stepping = new AtomicBoolean();

    private final AtomicBoolean callerSpinning = new AtomicBoolean();
    private final AtomicInteger callersWaiting = new AtomicInteger();

    /** Those of the waiting callers that have parked, and whose calls have not ended. */
    private final AtomicInteger callersParked = new AtomicInteger();

    private volatile boolean callerStepped;
    private volatile boolean handedOver;
    private volatile boolean threadWantsToStep;
    private volatile Rest rest = Rest.NONE;
    private volatile boolean stopping;
    private volatile Consumer<PgasException> onFailure = _ -> {};

    /**
     * What has ended the network. Only the holder of the turn writes this, which passes the turn to the progress thread for good.
     * That takes no call and no allocation, so it works when stack or memory have run out.
     */
    private volatile @Nullable Throwable failure;

    /** Guarded by the turn, and taken by the thread whose step made it. */
    private @Nullable Publications deferred;

    /** Only the progress thread uses this. */
    private long lastHelp = System.nanoTime();

    /**
     * Makes the current thread the progress thread, which must then call {@link #run}.
     *
     * @param dedicated whether that thread spins instead of resting, and does all the work
     */
    Progress(Transport transport, Endpoint endpoint, boolean dedicated) {
        this.transport = transport;
        this.endpoint = endpoint;
        this.cycle = new DutyCycle(transport, endpoint, System.nanoTime());
        this.idle = dedicated ? IdlePolicy.SPINNING : new AdaptiveIdle(new Callers(), spinner::spin, System::nanoTime);
        this.callersStep = idle.callersStep();
        this.thread = Thread.currentThread();
    }

    /** Returns the endpoint, for those of its methods that any thread may call. */
    public Endpoint endpoint() {
        return endpoint;
    }

    /** Has the endpoint do something between two steps. */
    public void post(Consumer<Endpoint> task) {
        cycle.post(task);
        handOver();
    }

    /** Puts a question to the endpoint between two steps, and waits for the answer. */
    public <T> T ask(Function<Endpoint, T> question) {
        CompletableFuture<T> answer = cycle.ask(question);
        handOver();
        try {
            return answer.join();
        } catch (CancellationException unanswered) {
            throw stopFailure();
        }
    }

    /** Tells whether the network has failed, as opposed to running or having been stopped. */
    public boolean hasFailed() {
        return failure != null;
    }

    /** Sets who is told if the network has failed or does so later. It may be told more than once. */
    public void whenFailed(Consumer<PgasException> listener) {
        onFailure = listener;
        Throwable cause = failure;
        if (cause != null) {
            listener.accept(describe(cause));
        }
    }

    /** Waits until the network has failed, and returns the cause. Waking takes no memory. */
    public Throwable awaitFailure() throws InterruptedException {
        failed.await();
        return Objects.requireNonNull(failure);
    }

    /** Fails the calls in flight, closes the transport and waits for the progress thread to end. */
    public void stop() {
        stopping = true;
        handOver();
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
        cycle.enqueue(call);
    }

    /** Makes sure that the progress thread takes a step soon. */
    void handOver() {
        if (!handedOver) {
            handedOver = true;
            Rest current = rest;
            if (current == Rest.STAND_BY) {
                LockSupport.unpark(thread);
            } else if (current == Rest.ON_SOCKET) {
                transport.wake();
            }
        }
    }

    /** Sees to it that an operation goes out, given whether it has filled a datagram. */
    void dispatch(int weight, boolean full) {
        if (!callersStep) {
            return;
        }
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
    int drainCount() {
        return cycle.drainCount();
    }

    /** Sends the queued calls, if nobody else is stepping. It receives nothing, since this thread may not complete futures. */
    void push() {
        if (takeCallersTurn()) {
            try {
                cycle.send(System.nanoTime());
            } catch (RuntimeException | Error fatal) {
                failure = fatal;
                handOver();
                return;
            }
            runElsewhere(endCallersTurn());
        }
    }

    /** Delays the completion of users' futures until the current step has ended. */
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
        int others = callersWaiting.getAndIncrement();
        try {
            if (others > callersParked.get()) {
                // Those that are awake may have their replies. Their next calls can then share this one's datagram.
                batcher.yieldUnlessCrowded(start, others * CALLER_TURN_NANOS);
            }
            spinOrPark(reply, start);
        } finally {
            callersWaiting.decrementAndGet();
        }
        bursts.onWaitEnded(System.nanoTime());
    }

    /**
     * Steps for a short while, until a peer's request has made a condition true, and tells whether it has. Otherwise the progress
     * thread takes over, as it does at once if another caller is stepping.
     */
    public boolean spinUntil(BooleanSupplier condition) {
        long start = System.nanoTime();
        bursts.onWaitForRequest(start);
        if (callerSpinning.compareAndSet(false, true)) {
            try {
                spin(condition, false, start);
            } finally {
                callerSpinning.set(false);
            }
        }
        boolean met = condition.getAsBoolean();
        if (callersParked.get() > 0 || !met) {
            handOver();
        }
        bursts.onWaitEnded(System.nanoTime());
        return met;
    }

    void run() {
        try {
            serve();
            takeTurn();
        } catch (RuntimeException | Error fatal) {
            takeTurn();
            if (failure == null) {
                failure = fatal;
            }
        }
        shutDown();
    }

    private void spinOrPark(Reply reply, long start) {
        if (!reply.isDone() && (callerSpinning.compareAndSet(false, true) || yieldToSpinningCaller(reply, start))) {
            Publications gathered;
            try {
                gathered = spin(reply, reply.publishes(), start);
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
            reply.sleepUntilDone(callersParked);
        }
    }

    /** Lets another caller step for this one for a moment. Returns true if that one has left, and this has taken its place. */
    private boolean yieldToSpinningCaller(Reply reply, long start) {
        // A virtual thread that kept yielding would keep a second carrier busy.
        if (Thread.currentThread().isVirtual() || callersWaiting.get() > MOST_YIELDING_CALLERS + 1) {
            return false;
        }
        while (!reply.isDone() && yielder.spin(start)) {
            if (!callerSpinning.get() && callerSpinning.compareAndSet(false, true)) {
                return true;
            }
        }
        return false;
    }

    /** Returns the publications that are left to this thread. */
    private @Nullable Publications spin(BooleanSupplier done, boolean publishes, long start) {
        Publications gathered = null;
        long lastWork = start;
        do {
            if (takeCallersTurn()) {
                int work;
                try {
                    work = cycle.step(System.nanoTime());
                } catch (RuntimeException | Error fatal) {
                    failure = fatal;
                    return gathered;
                }
                Publications made = endCallersTurn();
                if (!publishes) {
                    runElsewhere(made);
                } else if (gathered == null) {
                    gathered = made;
                } else if (made != null) {
                    gathered.addAll(made);
                }
                if (work > 0 && !done.getAsBoolean()) {
                    // Traffic earns more spinning, but not for ever: it may all be somebody else's.
                    lastWork = start + Math.min(System.nanoTime() - start, DutyCycle.TICK_NANOS);
                }
            }
        } while (!done.getAsBoolean()
                && (Thread.currentThread().isVirtual()
                        ? spinner.spinInPlace(lastWork)
                        : spinner.spin(lastWork, AdaptiveIdle.MOST_EXTRA_SPIN_NANOS)));
        return gathered;
    }

    private boolean takeCallersTurn() {
        return callersStep && !threadWantsToStep && stepping.compareAndSet(false, true);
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
        while (isRunning()) {
            boolean asked = handedOver;
            boolean callerAtWork = callerStepped;
            if (asked) {
                handedOver = false;
            }
            if (callerAtWork) {
                callerStepped = false;
            }
            long now = System.nanoTime();
            Rest instead = idle.beforeCycle(now, asked, callerAtWork);
            if (instead != Rest.NONE) {
                rest(instead);
                continue;
            }
            helpStuckPublishers(now);
            Rest after = idle.afterCycle(runCycle());
            if (after != Rest.NONE) {
                rest(after);
                idle.onRested(after);
                cycle.onRested(now);
            }
        }
    }

    private boolean isRunning() {
        return !stopping && failure == null;
    }

    private Work runCycle() {
        takeTurn();
        if (failure != null) {
            return Work.NONE;
        }
        Work work;
        try {
            work = cycle.run(System.nanoTime());
        } catch (RuntimeException | Error fatal) {
            failure = fatal;
            return Work.NONE;
        }
        runElsewhere(endTurn());
        return work;
    }

    private void helpStuckPublishers(long now) {
        if (now - lastHelp >= DutyCycle.TICK_NANOS) {
            lastHelp = now;
            publishing.forEach(Publications::helpIfStuck);
        }
    }

    private void rest(Rest how) {
        rest = how;
        if (!handedOver && isRunning()) {
            if (how == Rest.STAND_BY) {
                LockSupport.parkNanos(idle.standByNanos());
            } else if (!cycle.hasQueuedCalls() && !callerStepped) {
                long nanos = cycle.nanosUntilDue();
                transport.sleep(publishing.isEmpty() ? nanos : Math.min(nanos, PUBLISHING_SLEEP_NANOS));
            }
        }
        rest = Rest.NONE;
    }

    private void takeTurn() {
        if (!stepping.compareAndSet(false, true)) {
            threadWantsToStep = true;
            long start = System.nanoTime();
            while (failure == null && !stepping.compareAndSet(false, true)) {
                if (!spinner.spin(start)) {
                    LockSupport.parkNanos(1_000);
                }
            }
            threadWantsToStep = false;
        }
    }

    /** Keeps the turn for good, so that no caller touches the closed transport. */
    private void shutDown() {
        if (failure != null) {
            failed.countDown();
        }
        try (transport) {
            tellEverybody();
            if (failure == null) {
                endpoint.acknowledgeAll();
                endpoint.step();
            }
        } catch (RuntimeException | Error unclean) {
            System.getLogger("io.pgas").log(Level.DEBUG, "the network did not close cleanly", unclean);
        }
    }

    /** Telling takes memory, whose lack may be the very cause. So this keeps trying until there is some, or the rank closes. */
    private void tellEverybody() {
        while (true) {
            try {
                cycle.end(this::stopFailure);
                runElsewhere(deferred);
                publishing.forEach(Publications::runElsewhere);
                if (failure != null) {
                    onFailure.accept(describe(failure));
                }
                return;
            } catch (VirtualMachineError exhausted) {
                if (stopping) {
                    throw exhausted;
                }
                LockSupport.parkNanos(MEMORY_RETRY_NANOS);
            }
        }
    }

    private RuntimeException stopFailure() {
        Throwable cause = failure;
        return cause == null ? new IllegalStateException("this rank was closed during the call") : describe(cause);
    }

    private static PgasException describe(Throwable cause) {
        return new PgasException(
                "this process's network has failed (" + cause + "); close the Pgas and join again", cause);
    }

    private final class Callers implements AdaptiveIdle.Callers {
        @Override
        public boolean anyParked() {
            return callersParked.get() > 0;
        }

        @Override
        public boolean anyNear(long now) {
            return callerSpinning.get() || bursts.nanosSinceWait(now) < CALLER_AWAY_NANOS;
        }

        @Override
        public boolean serveRequests(long now) {
            return bursts.areWaitingForRequests(now);
        }

        @Override
        public boolean mayBePipelining() {
            return bursts.mayBegin();
        }
    }
}
