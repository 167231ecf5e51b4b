package io.pgas.aeron.internal;

import io.pgas.internal.linux.UdpOffload;
import java.io.IOException;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.agrona.BufferUtil;
import org.jspecify.annotations.Nullable;

/**
 * Datagrams that lie end to end in a term, and go to the kernel from there in one call. The kernel cuts at one length, so all but
 * the last are equally long. Where it refuses, they go one at a time.
 */
final class DatagramBatch {
    private static final ByteBuffer NO_TERM = ByteBuffer.allocate(0);

    private final DatagramChannel socket;
    private final @Nullable UdpOffload offload;
    private ByteBuffer term = NO_TERM;
    private int start;
    private int end;
    private int segment;
    private int tooLong;
    private boolean offloads = true;

    DatagramBatch(DatagramChannel socket) {
        this.socket = socket;
        int descriptor = Descriptors.of(socket);
        this.offload = UdpOffload.canSegment(descriptor) ? new UdpOffload(descriptor) : null;
    }

    void setOffloads(boolean allowed) {
        offloads = allowed;
    }

    boolean isEmpty() {
        return start == end;
    }

    /** Adds a datagram, or returns false if it needs a batch of its own. */
    @SuppressWarnings("ReferenceEquality") // The same term, not equal bytes.
    boolean add(ByteBuffer source, int offset, int length) {
        int bytes = end - start;
        if (bytes == 0) {
            term = source;
            start = offset;
            segment = length;
        } else if (source != term
                || offset != end
                || length > segment
                || bytes % segment != 0
                || bytes + length > Sizing.MAX_MTU
                || bytes / segment == UdpOffload.MOST_SEGMENTS) {
            return false;
        }
        end = offset + length;
        return true;
    }

    /** Sends the datagrams, and keeps those for which the socket has no room. If this throws, the rest are lost. */
    void send() throws IOException {
        try {
            if (end - start <= segment || !sendTogether()) {
                sendSingly();
            }
        } catch (IOException failure) {
            clear();
            throw failure;
        }
    }

    void clear() {
        term = NO_TERM;
        start = end;
    }

    /** Returns, once, a length of datagram that the kernel has found too long for the path; or else 0. */
    int takeTooLong() {
        int length = tooLong;
        tooLong = 0;
        return length;
    }

    /** Returns false if the datagrams should be tried singly. */
    private boolean sendTogether() throws PortUnreachableException {
        if (offload == null || !offloads) {
            return false;
        }
        UdpOffload.Outcome outcome = offload.send(BufferUtil.address(term) + start, end - start, segment);
        switch (outcome) {
            case SENT -> start = end;
            case PORT_CLOSED -> throw new PortUnreachableException();
            case TOO_LONG -> tooLong = segment;
            case NO_ROOM, REFUSED -> {}
        }
        return outcome == UdpOffload.Outcome.SENT || outcome == UdpOffload.Outcome.NO_ROOM;
    }

    private void sendSingly() throws IOException {
        while (start < end) {
            int next = Math.min(end, start + segment);
            if (socket.write(term.limit(next).position(start)) == 0) {
                return;
            }
            start = next;
        }
    }
}
