package io.pgas.internal.rma;

import io.pgas.GlobalPtr;
import io.pgas.NonBlocking;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.Transfers;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.route.Route;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A rank's non-blocking operations: those that a flush completes, and those with a future. */
public final class NonBlockingMemory extends StartedTransfers implements NonBlocking {
    public NonBlockingMemory(Lanes lanes) {
        super(lanes, null);
    }

    @Override
    public CompletableFuture<@Nullable Void> track(Consumer<Transfers> operations) {
        PendingGroup group = new PendingGroup(lanes.callbacks);
        try {
            operations.accept(new StartedTransfers(lanes, group));
        } catch (RuntimeException failure) {
            group.note(failure);
        } finally {
            group.close();
        }
        return group;
    }

    @Override
    public CompletableFuture<Long> getLong(GlobalPtr pointer) {
        return fetch(WordOp.GET, pointer.bits(), 0, 0, Long::valueOf);
    }

    @Override
    public CompletableFuture<Long> getAndSetLong(GlobalPtr pointer, long value) {
        return fetch(WordOp.SET, pointer.bits(), value, 0, Long::valueOf);
    }

    @Override
    public CompletableFuture<Long> getAndAddLong(GlobalPtr pointer, long delta) {
        return fetch(WordOp.ADD, pointer.bits(), delta, 0, Long::valueOf);
    }

    @Override
    public CompletableFuture<Long> getAndAccumulateLong(GlobalPtr pointer, Reduction reduction, long operand) {
        return fetch(Words.updating(long.class, reduction), pointer.bits(), operand, 0, Long::valueOf);
    }

    @Override
    public CompletableFuture<Long> compareAndExchangeLong(GlobalPtr pointer, long expected, long value) {
        return fetch(WordOp.COMPARE_AND_EXCHANGE, pointer.bits(), value, expected, Long::valueOf);
    }

    @Override
    public CompletableFuture<Integer> getInt(GlobalPtr pointer) {
        return fetch(WordOp.INT + WordOp.GET, pointer.bits(), 0, 0, NonBlockingMemory::boxInt);
    }

    @Override
    public CompletableFuture<Integer> getAndSetInt(GlobalPtr pointer, int value) {
        return fetch(WordOp.INT + WordOp.SET, pointer.bits(), value, 0, NonBlockingMemory::boxInt);
    }

    @Override
    public CompletableFuture<Integer> getAndAddInt(GlobalPtr pointer, int delta) {
        return fetch(WordOp.INT + WordOp.ADD, pointer.bits(), delta, 0, NonBlockingMemory::boxInt);
    }

    @Override
    public CompletableFuture<Integer> getAndAccumulateInt(GlobalPtr pointer, Reduction reduction, int operand) {
        return fetch(Words.updating(int.class, reduction), pointer.bits(), operand, 0, NonBlockingMemory::boxInt);
    }

    @Override
    public CompletableFuture<Integer> compareAndExchangeInt(GlobalPtr pointer, int expected, int value) {
        return fetch(
                WordOp.INT + WordOp.COMPARE_AND_EXCHANGE, pointer.bits(), value, expected, NonBlockingMemory::boxInt);
    }

    private <T> CompletableFuture<T> fetch(
            int operation, long pointer, long value, long expected, LongFunction<T> boxing) {
        try {
            Route route = lanes.routing.apply(pointer);
            if (route.heap() instanceof FormattedHeap heap) {
                return CompletableFuture.completedFuture(
                        boxing.apply(Words.apply(heap, operation, pointer, value, expected)));
            }
            PendingWord<T> future = new PendingWord<>(boxing, lanes.callbacks);
            lanes.to(pointer).addWord(route, operation, pointer, value, expected, future);
            return future;
        } catch (PgasException failure) {
            return CompletableFuture.failedFuture(failure);
        }
    }

    private static Integer boxInt(long word) {
        return (int) word;
    }
}
