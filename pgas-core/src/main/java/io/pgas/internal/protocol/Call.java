package io.pgas.internal.protocol;

import io.pgas.internal.route.Completion;
import java.nio.ByteBuffer;

/** A request on its way to a rank. */
public final class Call {
    private static final int MARKER = -1;

    final int rank;
    final int service;
    final ByteBuffer request;
    final Completion completion;

    /** Where the request ends in its stream, once it is there. */
    long end = Long.MAX_VALUE;

    public Call(int rank, int service, ByteBuffer request, Completion completion) {
        this.rank = rank;
        this.service = service;
        this.request = request;
        this.completion = completion;
    }

    /** Returns a call that sends nothing and ends, the same way, when the calls before it have. */
    public static Call marker(int rank, Completion completion) {
        return new Call(rank, MARKER, Wire.allocate(0), completion);
    }

    public Completion completion() {
        return completion;
    }

    boolean isMarker() {
        return service == MARKER;
    }
}
