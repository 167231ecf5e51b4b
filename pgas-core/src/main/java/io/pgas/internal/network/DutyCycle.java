package io.pgas.internal.network;

import io.pgas.internal.protocol.Call;
import io.pgas.internal.protocol.CallQueue;
import io.pgas.internal.protocol.Endpoint;
import io.pgas.internal.transport.Transport;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The work of a rank's network, with no waiting in it. Any thread may queue calls and tasks; one at a time does the rest. Once this
 * has {@linkplain #end ended}, whatever is queued fails at once.
 */
final class DutyCycle {
    /** The period of the transport's housekeeping under load. */
    static final long TICK_NANOS = 1_000_000;

    /** The most notable thing that has happened since the last cycle. */
    enum Work {
        NONE,
        /** Timers, keep-alives, acknowledgements, or sending. */
        CHORES,
        PAYLOADS,
        REQUESTS
    }

    private record Question<T>(Function<Endpoint, T> question, CompletableFuture<T> answer)
            implements Consumer<Endpoint> {
        @Override
        public void accept(Endpoint endpoint) {
            answer.complete(question.apply(endpoint));
        }
    }

    private final Transport transport;
    private final Endpoint endpoint;
    private final CallQueue calls = new CallQueue();
    private final Queue<Consumer<Endpoint>> tasks = new ConcurrentLinkedQueue<>();
    private final Consumer<Call> submit;
    private volatile @Nullable Supplier<RuntimeException> endReason;

    /** Any thread reads this. A stale value only moves the end of a datagram. */
    private int drainCount;

    // Only the progress thread uses these.
    private long nextMaintenance;
    private long nanosUntilDue;
    private long payloadsSeen;
    private long requestsSeen;

    DutyCycle(Transport transport, Endpoint endpoint, long now) {
        this.transport = transport;
        this.endpoint = endpoint;
        this.submit = endpoint::submit;
        this.nextMaintenance = now;
    }

    void enqueue(Call call) {
        calls.add(call);
        failQueuedIfEnded();
    }

    void post(Consumer<Endpoint> task) {
        tasks.add(task);
        failQueuedIfEnded();
    }

    /** Posts a question. Its answer is cancelled if this ends first. */
    <T> CompletableFuture<T> ask(Function<Endpoint, T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        post(new Question<>(question, answer));
        return answer;
    }

    boolean hasQueuedCalls() {
        return !calls.isEmpty();
    }

    /** Returns a number that changes whenever the queued calls are taken. */
    int drainCount() {
        return drainCount;
    }

    /** Sends the queued calls, and receives nothing. */
    void send(long now) {
        endpoint.advance(now);
        takeCalls();
        endpoint.send();
    }

    /** Runs the timers and the tasks, then sends, receives and answers. Returns zero only if there was nothing to do. */
    int step(long now) {
        endpoint.advance(now);
        int work = 0;
        // A task stays queued while it runs, so that a question which ends in an error is cancelled with the rest.
        for (Consumer<Endpoint> task = tasks.peek(); task != null; task = tasks.peek()) {
            task.accept(endpoint);
            tasks.remove();
            work++;
        }
        return work + takeCalls() + endpoint.step();
    }

    /** Runs one cycle of the progress thread: a step, and once a tick the transport's housekeeping. */
    Work run(long now) {
        // The step comes first, so that housekeeping does not delay the request that woke this thread.
        int work = step(now);
        if (now - nextMaintenance >= 0) {
            nextMaintenance = now + TICK_NANOS;
            work += transport.maintain();
        }
        nanosUntilDue = endpoint.nanosUntilDue();
        boolean served = endpoint.requestsServed() != requestsSeen;
        boolean payloads = endpoint.payloadFrames() != payloadsSeen;
        requestsSeen = endpoint.requestsServed();
        payloadsSeen = endpoint.payloadFrames();
        return served ? Work.REQUESTS : work == 0 ? Work.NONE : payloads ? Work.PAYLOADS : Work.CHORES;
    }

    /** Has the next cycle do the housekeeping, which a rest may have made due. */
    void onRested(long now) {
        nextMaintenance = now;
    }

    /** Returns how long the timers could wait, as of the last cycle. */
    long nanosUntilDue() {
        return nanosUntilDue;
    }

    /** Fails every call and question, now and later. If this throws, it can be called again to finish. */
    void end(Supplier<RuntimeException> reason) {
        // Calls in flight are told first, because those behind them may stand for their end.
        endpoint.failCalls(reason);
        endReason = reason;
        failQueuedIfEnded();
    }

    private int takeCalls() {
        int taken = calls.drain(submit);
        if (taken > 0) {
            drainCount++;
        }
        return taken;
    }

    private void failQueuedIfEnded() {
        Supplier<RuntimeException> reason = endReason;
        if (reason != null) {
            failQueued(reason);
        }
    }

    private synchronized void failQueued(Supplier<RuntimeException> reason) {
        calls.drain(call -> call.fail(reason.get()));
        for (Consumer<Endpoint> task = tasks.peek(); task != null; task = tasks.peek()) {
            if (task instanceof Question<?> question) {
                question.answer.cancel(false);
            }
            tasks.remove();
        }
    }
}
