package io.pgas.internal.protocol;

import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A request on its way to a rank. */
public final class Call {
    private static final int MARKER = -1;

    final int rank;
    final int service;
    final ByteBuffer request;
    final @Nullable MemorySegment rest;
    final Completion completion;

    /** Where the request ends in its stream, once it is there. */
    long end = Long.MAX_VALUE;

    /** The link of a {@link CallQueue}. */
    @Nullable
    Call neighbour;

    public Call(int rank, int service, ByteBuffer request, Completion completion) {
        this(rank, service, request, null, completion);
    }

    /** Makes a call whose request goes on with {@code rest}, which any thread that steps the endpoint must be able to read. */
    public Call(int rank, int service, ByteBuffer request, @Nullable MemorySegment rest, Completion completion) {
        this.rank = rank;
        this.service = service;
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
        return nextService == service ? this : new Call(rank, nextService, request, rest, completion);
    }

    boolean isMarker() {
        return service == MARKER;
    }
}
