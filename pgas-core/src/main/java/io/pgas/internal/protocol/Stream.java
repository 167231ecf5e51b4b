package io.pgas.internal.protocol;

import io.pgas.internal.route.Route;
import io.pgas.internal.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * One end of a connection: messages in both directions, each delivered once and in order over frames that may be lost or repeated.
 *
 * <pre>
 * frame:    type (u8), connection id (i64), flags (u8), position of the payload (i64),
 *           bytes received so far (i64), room beyond those (i32), payload
 * message:  length of the body (i32), kind (u8), body
 * </pre>
 *
 * The bytes of each direction are numbered. A receiver takes only those that follow what it has, so a repeat changes nothing. A
 * frame that starts further on reveals a gap, which the receiver reports, and the sender goes back to it. A sender keeps bytes
 * until they are acknowledged. Loss at the very end is revealed by a probe: an empty frame that the other end must answer.
 *
 * <p>Small messages share a frame when they have queued up, and large ones span frames. A receiver offers more room only when it
 * has dealt with every whole message, so it holds at most one message and one window.
 */
final class Stream {
    static final int WINDOW_BYTES = 256 << 10;
    static final int MAX_FRAME_BYTES = 64 << 10;

    static final int FRAME_HEADER_BYTES = 30;
    private static final int MESSAGE_HEADER_BYTES = 5;
    private static final int PROBE = 1;
    private static final int GAP = 2;

    private final byte type;
    private final long id;
    private final ByteQueue outgoing = new ByteQueue(FRAME_HEADER_BYTES);
    private final ByteQueue incoming = new ByteQueue(0);

    /** The bytes of the queue over which a frame's header lies while the frame is offered. */
    private final byte[] covered = new byte[FRAME_HEADER_BYTES];

    private long acknowledged;
    private long sent;
    private long furthestSent;
    private long sendLimit = WINDOW_BYTES;

    private long received;
    private long receiveLimit = WINDOW_BYTES;
    private long announcedLimit = WINDOW_BYTES;
    private long gapReportedAt = -1;

    private boolean owesFrame;
    private int owedFlags;

    Stream(byte type, long id) {
        this.type = type;
        this.id = id;
    }

    /** Queues a message, leaving the body's position, and returns the position of its end. */
    long send(int kind, ByteBuffer body) {
        outgoing.appendHeader(body.remaining(), kind);
        outgoing.append(body, body.remaining());
        return acknowledged + outgoing.size();
    }

    /**
     * Does the same for a message whose body goes on with {@code rest}.
     *
     * @throws IllegalStateException with nothing queued, if that memory has been closed
     */
    long send(int kind, ByteBuffer body, MemorySegment rest) {
        int sizeBefore = outgoing.size();
        outgoing.appendHeader(body.remaining() + (int) rest.byteSize(), kind);
        outgoing.append(body, body.remaining());
        try {
            outgoing.append(rest);
        } catch (IllegalStateException closed) {
            outgoing.truncate(sizeBefore);
            throw closed;
        }
        return acknowledged + outgoing.size();
    }

    int unacknowledgedBytes() {
        return outgoing.size();
    }

    /** Tells whether every byte before a position has been on the wire. */
    boolean hasSent(long position) {
        return furthestSent >= position;
    }

    /** Asks the other end to say what it has. Any report of a gap may have been lost too, so it is made again. */
    void probe() {
        gapReportedAt = -1;
        owe(PROBE);
    }

    /** Makes the next transmission acknowledge what has arrived, even if there is nothing to say. */
    void acknowledge() {
        owe(0);
    }

    /**
     * Takes a frame, positioned after its id, and tells whether either direction moved forward.
     *
     * @throws IllegalArgumentException with nothing changed, if no correct peer could have sent it
     */
    boolean onFrame(ByteBuffer frame) {
        int flags = frame.get();
        long position = frame.getLong();
        long peerReceived = frame.getLong();
        int room = frame.getInt();
        if (position < 0
                || position > receiveLimit - frame.remaining()
                || peerReceived < 0
                || peerReceived > furthestSent
                || room < 0
                || room > WINDOW_BYTES) {
            throw new IllegalArgumentException("a frame lies outside its stream's window");
        }
        boolean advanced = peerReceived > acknowledged;
        if (advanced) {
            outgoing.discard((int) (peerReceived - acknowledged));
            acknowledged = peerReceived;
        }
        sendLimit = Math.max(sendLimit, peerReceived + room);
        sent = (flags & GAP) != 0 && peerReceived == acknowledged ? acknowledged : Math.max(sent, acknowledged);
        if ((flags & PROBE) != 0) {
            gapReportedAt = -1;
            owe(0);
        }
        long end = position + frame.remaining();
        if (position > received) {
            if (gapReportedAt != received) {
                gapReportedAt = received;
                owe(GAP);
            }
        } else if (end > received) {
            incoming.append(frame, (int) (end - received));
            received = end;
            advanced = true;
        }
        return advanced;
    }

    /**
     * Tells whether a whole message has arrived; if not, offers the other end more room.
     *
     * @throws IllegalArgumentException if the next message's length is impossible
     */
    boolean hasMessage() {
        if (incoming.size() >= MESSAGE_HEADER_BYTES) {
            int length = incoming.intAt(0);
            if (length < 0 || length > Route.MAX_MESSAGE_BYTES) {
                throw new IllegalArgumentException("a message claims to have " + length + " bytes");
            }
            if (incoming.size() - MESSAGE_HEADER_BYTES >= length) {
                return true;
            }
        }
        receiveLimit = received + WINDOW_BYTES;
        if (receiveLimit - announcedLimit >= WINDOW_BYTES / 4) {
            owe(0);
        }
        return false;
    }

    /** Returns how many whole messages of the next one's kind lie ahead in a row, up to {@code most}. */
    int countRun(int most) {
        int count = 0;
        for (int offset = 0; count < most && incoming.size() - offset >= MESSAGE_HEADER_BYTES; count++) {
            int length = incoming.intAt(offset);
            int kind = incoming.byteAt(offset + Integer.BYTES);
            offset += MESSAGE_HEADER_BYTES;
            if (length < 0 || length > incoming.size() - offset || kind != nextKind()) {
                break;
            }
            offset += length;
        }
        return count;
    }

    /** Returns the bodies of the messages that {@link #countRun} has counted, one after another, without removing them. */
    Supplier<ByteBuffer> peekRun() {
        return new Supplier<>() {
            private int offset;

            @Override
            public ByteBuffer get() {
                ByteBuffer body = incoming.view(offset + MESSAGE_HEADER_BYTES, incoming.intAt(offset));
                offset += MESSAGE_HEADER_BYTES + body.remaining();
                return body;
            }
        };
    }

    int nextKind() {
        return incoming.byteAt(Integer.BYTES);
    }

    /** Removes the next message and returns its body, which is valid until the next message or frame. */
    ByteBuffer takeBody() {
        int length = incoming.intAt(0);
        ByteBuffer body = incoming.view(MESSAGE_HEADER_BYTES, length);
        incoming.discard(MESSAGE_HEADER_BYTES + length);
        return body;
    }

    boolean wantsToTransmit() {
        return owesFrame || sendableBytes() > 0;
    }

    /** Offers frames for as long as the link takes them, and returns how many it took. */
    int transmit(Transport.Link link) {
        int frames = 0;
        int mostPayload = Math.min(link.maxFrameLength(), MAX_FRAME_BYTES) - FRAME_HEADER_BYTES;
        while (wantsToTransmit()) {
            int length = (int) Math.min(sendableBytes(), mostPayload);
            if (!offer(link, length)) {
                break;
            }
            sent += length;
            furthestSent = Math.max(furthestSent, sent);
            announcedLimit = receiveLimit;
            owesFrame = false;
            owedFlags = 0;
            frames++;
        }
        return frames;
    }

    /** Puts the header in front of the payload where that lies in the queue, which saves copying it. */
    private boolean offer(Transport.Link link, int payloadBytes) {
        ByteBuffer frame = outgoing.view((int) (sent - acknowledged) - FRAME_HEADER_BYTES, FRAME_HEADER_BYTES);
        int start = frame.position();
        frame.get(start, covered);
        try {
            frame.put(type).putLong(id).put((byte) owedFlags);
            frame.putLong(sent).putLong(received).putInt((int) (receiveLimit - received));
            return link.offer(frame.array(), start, FRAME_HEADER_BYTES + payloadBytes);
        } finally {
            frame.put(start, covered);
        }
    }

    private long sendableBytes() {
        return Math.min(acknowledged + outgoing.size(), sendLimit) - sent;
    }

    private void owe(int flags) {
        owesFrame = true;
        owedFlags |= flags;
    }
}
