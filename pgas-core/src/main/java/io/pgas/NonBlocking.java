package io.pgas;

import io.pgas.internal.rma.NonBlockingMemory;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts one-sided operations without waiting for them. Thread-safe.
 *
 * <h2 id="rules">Completion and failure</h2>
 *
 * <p>An operation goes out packed with whatever else is queued for its rank, and completes with no further call. It
 * leaves at once, unless its caller has been starting and awaiting operations in bulk: then at the next wait, or within
 * about a millisecond. It is known to be complete after {@link GlobalMemory#flush()}, {@link GlobalMemory#flush(int)}
 * or {@link Pgas#barrier()}, or once its future is done. Until then its destination must be left alone. A call waits
 * only for first contact with a rank, and while too much is in flight to it. One thread's operations on one rank are
 * applied in the order started; those on different ranks are not ordered. On mapped memory every operation is in fact
 * complete on return.
 *
 * <p>An {@link InvalidPointerException} or a {@link RankUnavailableException} goes to the operation's future if it has
 * one, and is otherwise thrown by the next flush, on every route. Bad arguments and a closed rank are refused at once.
 * So is a destination that is confined to a thread, since another thread may have to fill it.
 *
 * <p>Every future is done by the time that a later flush, or {@link Pgas#close()}, returns. Dependent actions never run
 * on the thread that serves the network, and may block. Cancelling a future does not cancel its operation.
 */
public sealed interface NonBlocking extends Transfers permits NonBlockingMemory {
    /**
     * Runs {@code operations} now, on this thread, and returns a future for all that it starts through its argument:
     * {@code track(transfers -> transfers.get(pointer, row))}. When they have all ended, the future completes, or fails
     * with the first of their failures or with what {@code operations} threw. The argument is good only on this thread
     * and during this call.
     */
    CompletableFuture<@Nullable Void> track(Consumer<Transfers> operations);

    /** Starts {@link GlobalMemory#getLong} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Long> getLong(GlobalPtr pointer);

    /** Starts {@link GlobalMemory#getAndSetLong} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Long> getAndSetLong(GlobalPtr pointer, long value);

    /** Starts {@link GlobalMemory#getAndAddLong} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Long> getAndAddLong(GlobalPtr pointer, long delta);

    /** Starts {@link GlobalMemory#getAndAccumulateLong} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Long> getAndAccumulateLong(GlobalPtr pointer, Reduction reduction, long operand);

    /** Starts {@link GlobalMemory#compareAndExchangeLong} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Long> compareAndExchangeLong(GlobalPtr pointer, long expected, long value);

    /** Starts {@link GlobalMemory#getInt} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Integer> getInt(GlobalPtr pointer);

    /** Starts {@link GlobalMemory#getAndSetInt} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Integer> getAndSetInt(GlobalPtr pointer, int value);

    /** Starts {@link GlobalMemory#getAndAddInt} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Integer> getAndAddInt(GlobalPtr pointer, int delta);

    /** Starts {@link GlobalMemory#getAndAccumulateInt} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Integer> getAndAccumulateInt(GlobalPtr pointer, Reduction reduction, int operand);

    /** Starts {@link GlobalMemory#compareAndExchangeInt} {@linkplain NonBlocking##rules without waiting}. */
    CompletableFuture<Integer> compareAndExchangeInt(GlobalPtr pointer, int expected, int value);
}
