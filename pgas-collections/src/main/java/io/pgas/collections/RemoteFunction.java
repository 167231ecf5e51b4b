package io.pgas.collections;

import io.pgas.GlobalArray;
import io.pgas.RankUnavailableException;
import io.pgas.RemoteFunctionException;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.internal.function.Callee;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Calls the {@linkplain RemoteFunctions##handlers handlers} of one name, on any rank, this one included. Thread-safe.
 *
 * <p>A call runs at most once, and exactly once unless a rank is lost. One thread's calls to one rank start in the order made;
 * they are not ordered with its non-blocking transfers. Calls are packed together, and leave within about a millisecond with no
 * further call. A program's thread waits, without heeding interrupts, while the target is not keeping up or any rank's
 * handlers have a backlog, so it must hold no lock that handlers take. A handler never waits for those.
 *
 * <p>Every method throws {@link IllegalArgumentException} if there is no such rank or the argument encodes to over 16 MiB,
 * and {@link IllegalStateException} before the start and after the close.
 *
 * @param <A> the type of the argument, which is never null
 * @param <R> the type of the result
 */
public final class RemoteFunction<A, R> {
    private final RemoteFunctions functions;
    private final Callee callee;
    private final Codec<A> arguments;
    private final @Nullable Codec<R> results;

    RemoteFunction(RemoteFunctions functions, Callee callee, Codec<A> arguments, @Nullable Codec<R> results) {
        this.functions = functions;
        this.callee = callee;
        this.arguments = arguments;
        this.results = results;
    }

    /** Returns the name of the handlers. */
    public String name() {
        return callee.name();
    }

    /**
     * Calls a rank's handler, and returns the future of its result. That fails with {@link RemoteFunctionException} if the rank
     * has no such handler or it throws, and with {@link RankUnavailableException} if the rank is lost first. It waits for as
     * long as the rank lives. Cancelling the future does not cancel the call.
     */
    public CompletableFuture<@Nullable R> call(int rank, A argument) {
        return functions.started().<@Nullable R>call(rank, callee, encode(argument), this::decode);
    }

    /** Does a {@link #call(int, Object)} on the rank that owns a key of a map, whether or not the key is present. */
    public <K> CompletableFuture<@Nullable R> call(GlobalMap<K, ?> map, K key, A argument) {
        return call(map.rankOf(key), argument);
    }

    /** Does a {@link #call(int, Object)} on the rank that owns an element of an array. */
    public CompletableFuture<@Nullable R> call(GlobalArray array, long index, A argument) {
        return call(array.pointer(index).rank(), argument);
    }

    /**
     * Calls a rank's handler without a reply. If the call fails, this rank's next {@link RemoteFunctions#quiesce} or close
     * throws that.
     *
     * @throws RankUnavailableException if the rank is known to be lost
     */
    public void send(int rank, A argument) {
        functions.started().send(rank, callee, encode(argument));
    }

    /** Does a {@link #send(int, Object)} to the rank that owns a key of a map, whether or not the key is present. */
    public <K> void send(GlobalMap<K, ?> map, K key, A argument) {
        send(map.rankOf(key), argument);
    }

    /** Does a {@link #send(int, Object)} to the rank that owns an element of an array. */
    public void send(GlobalArray array, long index, A argument) {
        send(array.pointer(index).rank(), argument);
    }

    /** Gives the name and the codecs, for people. */
    @Override
    public String toString() {
        return "RemoteFunction[" + name() + callee.codecs() + "]";
    }

    Callee callee() {
        return callee;
    }

    private byte[] encode(A argument) {
        return Encodings.toStore(arguments, Objects.requireNonNull(argument, "a function's argument"), "argument");
    }

    private @Nullable R decode(byte @Nullable [] bytes) {
        return bytes == null || results == null ? null : results.decode(bytes);
    }
}
