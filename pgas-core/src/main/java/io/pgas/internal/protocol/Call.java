package io.pgas.internal.protocol;

import io.pgas.PgasException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A request on its way to a rank. */
public final class Call {
    private static final int MARKER = -1;

    final int rank;
    final int handler;
    final ByteBuffer request;
    final @Nullable MemorySegment rest;
    final Completion completion;

    /** Where the request ends in its stream, once it is there. */
    long end = Long.MAX_VALUE;

    /** The link of a {@link CallQueue}. */
    @Nullable
    Call neighbour;

    public Call(int rank, int handler, ByteBuffer request, Completion completion) {
        this(rank, handler, request, null, completion);
    }

    /** Makes a call whose request goes on with {@code rest}, which any thread that steps the endpoint must be able to read. */
    public Call(int rank, int handler, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        this.rank = rank;
        this.handler = handler;
        this.request = request;
        this.rest = rest;
        this.completion = completion;
    }

    /** Returns a call that sends nothing and ends, the same way, when the calls before it have. */
    public static Call marker(int rank, Completion completion) {
        return new Call(rank, MARKER, Wire.allocate(0), completion);
    }

    public Completion completion() {
        return completion;
    }

    /** Returns a call with the same request buffer and completion, for when this one has ended: itself, if it can. */
    public Call again(int nextService) {
        end = Long.MAX_VALUE;
        return nextService == handler ? this : new Call(rank, nextService, request, rest, completion);
    }

    /** Returns a completion that tells this call's, and keeps to this call whatever that throws. */
    Completion confined() {
        return new Completion() {
            @Override
            public void onSending() {
                completion.onSending();
            }

            @Override
            public void succeeded(ByteBuffer reply) {
                succeed(reply);
            }

            @Override
            public void failed(RuntimeException failure) {
                fail(failure);
            }
        };
    }

    /** Hands over the reply. If the completion cannot take it, this call fails, and no other. */
    void succeed(ByteBuffer reply) {
        try {
            completion.succeeded(reply);
        } catch (RuntimeException | Error failure) {
            loseReply(failure);
        }
    }

    /** Fails a call whose reply has come but cannot be taken. */
    void loseReply(Throwable cause) {
        failAlone("rank " + rank + " has served a call, but this process could not take the reply: ", cause);
    }

    /** Fails a call that could not be written, and so has had no effect. */
    void loseRequest(Throwable cause) {
        failAlone("a call to rank " + rank + " had no effect, because this process could not send it: ", cause);
    }

    /**
     * Fails the call. A completion that throws is told once more, since somebody may be waiting for it.
     *
     * @throws VirtualMachineError if the JVM lacked memory or stack both times, so that the call has yet to be failed
     */
    public void fail(RuntimeException failure) {
        try {
            completion.failed(failure);
        } catch (RuntimeException | Error first) {
            try {
                completion.failed(failure);
            } catch (VirtualMachineError exhausted) {
                throw exhausted;
            } catch (RuntimeException | Error second) {
                System.getLogger("io.pgas").log(Level.ERROR, "a call could not be told of its failure", first);
            }
        }
    }

    private void failAlone(String message, Throwable cause) {
        if (cause instanceof StackOverflowError overflow) {
            // It can strike between any two writes, so nothing is known of the state that it has left.
            throw overflow;
        }
        fail(new PgasException(message + cause, cause));
    }

    boolean isMarker() {
        return handler == MARKER;
    }
}
