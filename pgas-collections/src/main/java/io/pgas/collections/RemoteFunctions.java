package io.pgas.collections;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RemoteFunctionException;
import io.pgas.Window;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.internal.function.Functions;
import io.pgas.internal.function.Registry;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the ranks of a job run each other's code. Each rank registers its handlers by name, all {@link #start}, and then any
 * thread may call any rank's through a {@link RemoteFunction}. Only encoded arguments and results travel. Thread-safe.
 *
 * <h2 id="handlers">Handlers</h2>
 *
 * <p>A rank's handlers run one at a time, beside its program, on threads that do nothing else. Each sees what the earlier
 * ones did, so state that only handlers use needs no lock. They may use the cluster, collectives apart, and call any
 * function. While one waits in {@code join} or {@code get} of a call's future, or of a future derived from it, or in
 * {@link #join} for any future, others run; it must hold no lock then. Any other wait holds up this rank's handlers and answers.
 * If one without a timeout lasts for the cluster's, a warning is logged, and the unanswered calls that it may depend on fail:
 * those of handlers and of fork-join pools, and all of this rank's if it is for a lock.
 *
 * <p>The dependent actions of a call's future run where handlers do, under the same rules, unless a thread that attaches one
 * or waits for that future runs it. Those of a call to a lost rank run on another thread.
 */
public final class RemoteFunctions implements AutoCloseable {
    private final Pgas pgas;
    private final Registry registry = new Registry();
    private volatile @Nullable Functions started;

    private RemoteFunctions(Pgas pgas) {
        this.pgas = pgas;
    }

    /** Returns a new set of functions, with no handlers. Involves no other rank. */
    public static RemoteFunctions create(Pgas pgas) {
        return new RemoteFunctions(Objects.requireNonNull(pgas, "pgas"));
    }

    /**
     * Registers a {@linkplain RemoteFunctions##handlers handler} on this rank, and returns the function by which to call the
     * handlers of that name. Its result may be null. After {@link #start}, callers must wait until this has returned.
     *
     * @throws IllegalArgumentException unless the name has 1 to 255 characters
     * @throws IllegalStateException if this rank has a handler of that name already
     */
    public <A, R> RemoteFunction<A, R> register(
            String name, Codec<A> arguments, Codec<R> results, Function<? super A, ? extends @Nullable R> handler) {
        Objects.requireNonNull(handler, "handler");
        RemoteFunction<A, R> function = lookup(name, arguments, results);
        registry.register(function.callee(), (argument, wantsResult) -> {
            R result = handler.apply(arguments.decode(argument));
            return result == null || !wantsResult ? null : Encodings.toStore(results, result, "result");
        });
        return function;
    }

    /** Registers a handler that has no result, as {@link #register(String, Codec, Codec, Function)} does. */
    public <A> RemoteFunction<A, Void> register(String name, Codec<A> arguments, Consumer<? super A> handler) {
        Objects.requireNonNull(handler, "handler");
        RemoteFunction<A, Void> function = lookup(name, arguments);
        registry.register(function.callee(), (argument, _) -> {
            handler.accept(arguments.decode(argument));
            return null;
        });
        return function;
    }

    /**
     * Returns the function by which to call the handlers of a name, for a rank that has none or a handler that calls itself.
     * Involves no other rank: whether a rank has that name, with codecs of the same ids, shows when it is called.
     *
     * @throws IllegalArgumentException unless the name has 1 to 255 characters
     */
    public <A, R> RemoteFunction<A, R> lookup(String name, Codec<A> arguments, Codec<R> results) {
        String codecs = "(" + arguments.id() + ") -> (" + results.id() + ")";
        return new RemoteFunction<>(this, registry.callee(name, codecs), arguments, results);
    }

    /** Does what {@link #lookup(String, Codec, Codec)} does, for handlers that have no result. */
    public <A> RemoteFunction<A, Void> lookup(String name, Codec<A> arguments) {
        return new RemoteFunction<>(
                this, registry.callee(name, "(" + arguments.id() + ") -> nothing"), arguments, null);
    }

    /**
     * Starts serving and allows calls. A {@linkplain io.pgas.Communicator##collectives collective}, so the handlers that any rank registered before it
     * can be called after it. It takes 256 KiB of this rank's heap for each rank, less beyond 16 ranks.
     *
     * @throws IllegalStateException if this has been started already
     * @throws UnsupportedOperationException in a service
     */
    public synchronized void start() {
        if (started != null) {
            throw new IllegalStateException("the remote functions have been started already");
        }
        Functions functions = new Functions(pgas, registry);
        started = functions;
        functions.start();
    }

    /**
     * Does {@code future.join()}, and in a {@linkplain RemoteFunctions##handlers handler} lets the others run meanwhile. That is how
     * a handler waits for a future that depends on calls without being derived from one, such as {@link CompletableFuture#allOf}'s.
     *
     * @throws IllegalStateException before the start
     */
    public <T extends @Nullable Object> T join(CompletableFuture<T> future) {
        return started().join(future);
    }

    /**
     * Waits until every call that any rank made before this is done, with all the calls that those led to, and then does a
     * {@link Pgas#barrier}. A collective. Afterwards the caller sees what its rank's handlers did. A rank that returns first
     * may already call one that has not, so follow it with another collective if handlers' state is to be read or reset first.
     *
     * @throws RemoteFunctionException on this rank only, once all are done, if a {@link RemoteFunction#send} of its has failed:
     *     the earliest, with some later ones suppressed in it
     * @throws RankUnavailableException if a rank is lost or has closed
     * @throws IllegalStateException in a handler, before the start or after the close
     */
    public void quiesce() {
        started().quiesce();
    }

    /**
     * Waits as {@link #quiesce} does, and then stops the handlers. A collective, unless this was never started; closing again
     * does nothing. Like {@link Window#close} it returns after a second if other ranks are late. The handlers then go on, also
     * through {@link Pgas#close}, so quiesce first if the program reads what they did.
     *
     * @throws PgasException what {@link #quiesce} does
     */
    @Override
    public void close() {
        Functions functions = started;
        if (functions != null) {
            functions.close();
        }
    }

    Functions started() {
        Functions functions = started;
        if (functions == null) {
            throw new IllegalStateException(
                    "the remote functions have not been started; call start() on every rank first");
        }
        return functions;
    }
}
