package io.pgas.collections.internal.shard;

import io.pgas.collections.internal.shard.Form.None;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that can be done to one kind of shard. A class fills its table while it is initialized, and keeps the entries as constants.
 * An entry's code on the wire is its position. Bodies follow the rules of a {@link Handler}.
 *
 * @param <A> the algorithm that works on a mapped shard
 */
public final class OperationTable<A> {
    private static final int MOST_ENTRIES = 256;

    /** Gives the algorithm for a shard in a mapped heap. The token and the parameter may come from a request. */
    @FunctionalInterface
    public interface Opener<A> {
        A open(Heap heap, long token, int parameter);
    }

    /** Brings into the cache what operations on the first {@code count} hashes will read. */
    @FunctionalInterface
    public interface Prefetch<A> {
        void fetch(A algorithm, long[] hashes, int count);
    }

    private final int handler;
    private final Opener<A> opener;
    private final List<Entry<A>> entries = new ArrayList<>();
    private @Nullable Prefetch<A> prefetch;

    /** Takes the {@linkplain io.pgas.internal.route.HandlerProvider#id number} under which owners serve this table. */
    public OperationTable(int handler, Opener<A> opener) {
        this.handler = handler;
        this.opener = opener;
    }

    public <X, R> Operation<A, X, R> add(Form<X> argument, Form<R> result, Operation.Body<A, X, R> body) {
        return register(new Operation<>(entries.size(), argument, result, body, body, null));
    }

    /** Adds an operation without a result. */
    public <X> Operation<A, X, None> addAction(Form<X> argument, BiConsumer<A, X> action) {
        return add(argument, Form.NONE, (algorithm, value) -> {
            action.accept(algorithm, value);
            return null;
        });
    }

    /** Adds an operation that takes something, which {@code undo} puts back if the caller has given up by then. */
    public <X, R> Operation<A, X, R> addUndoable(
            Form<X> argument, Form<R> result, Operation.Body<A, X, R> body, Operation<A, R, None> undo) {
        return register(new Operation<>(entries.size(), argument, result, body, body, undo));
    }

    /** Adds an operation that blocks. An owner must not, so it runs {@code servedBody} instead. */
    public <X, R> Operation<A, X, R> addBlocking(
            Form<X> argument, Form<R> result, Operation.Body<A, X, R> body, Operation.Body<A, X, R> servedBody) {
        return register(new Operation<>(entries.size(), argument, result, body, servedBody, null));
    }

    public LongOperation<A> addLong(LongOperation.Body<A> body) {
        return register(new LongOperation<>(entries.size(), body));
    }

    public KeyOperation<A> addKeyed(KeyOperation.Body<A> body) {
        return register(new KeyOperation<>(entries.size(), body, null));
    }

    /** Adds an operation that changes nothing, with the form of it that {@linkplain KeyOperation#peek writes nothing either}. */
    public KeyOperation<A> addRead(KeyOperation.Body<A> body, KeyOperation.Body<A> peek) {
        return register(new KeyOperation<>(entries.size(), body, peek));
    }

    public Condition<A> addCondition(Function<A, Watch> watch) {
        return addLogCondition((algorithm, _) -> watch.apply(algorithm));
    }

    /** Adds a condition that depends on {@linkplain Condition#at a reader's position}. */
    public Condition<A> addLogCondition(Condition.Body<A> body) {
        return register(new Condition<>(entries.size(), body, 0, 0));
    }

    public OperationTable<A> prefetchingWith(Prefetch<A> fetcher) {
        prefetch = fetcher;
        return this;
    }

    /** Returns what serves this table's requests in a heap's owner. */
    public Handler handlerOn(Heap heap) {
        return new ShardHandler<>(this, heap);
    }

    int handler() {
        return handler;
    }

    @Nullable
    Prefetch<A> prefetch() {
        return prefetch;
    }

    A open(Heap heap, long token, int parameter) {
        return opener.open(heap, token, parameter);
    }

    Entry<A> readEntry(ByteBuffer request) {
        int code = request.hasRemaining() ? Byte.toUnsignedInt(request.get()) : MOST_ENTRIES;
        Wire.require(code < entries.size(), "the operation");
        return entries.get(code);
    }

    private <E extends Entry<A>> E register(E entry) {
        assert entries.size() < MOST_ENTRIES : "a code is one byte";
        entries.add(entry);
        return entry;
    }
}
