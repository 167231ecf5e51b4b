package io.pgas.internal.protocol;

import io.pgas.internal.route.Route;
import io.pgas.internal.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
 *
 * <p>A message with borrowed memory goes from there to the link, and only ever whole, in one frame. Before any other frame carries
 * a part of it, the memory is copied into the queue, once. So the receiver's message is either the original, or starts with the
 * header that is in the queue; if that says void, it does not matter where the other bytes came from.
 */
final class Stream {
    static final int WINDOW_BYTES = 256 << 10;
    static final int MAX_FRAME_BYTES = 64 << 10;

    static final int FRAME_HEADER_BYTES = 30;
    private static final int MESSAGE_HEADER_BYTES = 5;
    /** A shorter message gains little by not being copied. */
    private static final int LEAST_IN_PLACE_BYTES = 8 << 10;

    private static final int PROBE = 1;
    private static final int GAP = 2;
    private static final int REFUSED = -1;

    /** May deal with a message where it lies in its frame. */
    @FunctionalInterface
    interface Taker {
        /** Takes the next message, whose body is valid only during this call, or returns false with the buffer unchanged. */
        boolean take(int kind, ByteBuffer body);
    }

    /** A message between two positions, whose last bytes are not in the queue. */
    private record Loan(long start, long end, MemorySegment rest) {}

    private final byte type;
    private final long id;
    private final ByteQueue outgoing = new ByteQueue(FRAME_HEADER_BYTES);
    private final ByteQueue incoming = new ByteQueue(0);
    private final Deque<Loan> loans = new ArrayDeque<>(0);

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
     * Does the same for a message whose body goes on with {@code rest}, which is borrowed until the message is acknowledged or
     * {@link #returnLoans} is called. If it is closed before then, the message may arrive as a {@link Messages#VOID} instead.
     */
    long send(int kind, ByteBuffer body, MemorySegment rest) {
        long start = acknowledged + outgoing.size();
        int restBytes = (int) rest.byteSize();
        outgoing.appendHeader(body.remaining() + restBytes, kind);
        outgoing.append(body, body.remaining());
        outgoing.skip(restBytes);
        long end = acknowledged + outgoing.size();
        loans.add(new Loan(start, end, rest));
        return end;
    }

    /** Copies all borrowed memory into the room that was left for it. */
    void returnLoans() {
        for (Loan loan = loans.poll(); loan != null; loan = loans.poll()) {
            int restBytes = (int) loan.rest.byteSize();
            ByteBuffer message = outgoing.view((int) (loan.start - acknowledged), (int) (loan.end - loan.start));
            try {
                MemorySegment.copy(
                        loan.rest, ValueLayout.JAVA_BYTE, 0, message.array(), message.limit() - restBytes, restBytes);
            } catch (IllegalStateException _) {
                message.put(message.position() + Integer.BYTES, (byte) Messages.VOID);
            }
        }
    }

    int unacknowledgedBytes() {
        return outgoing.size();
    }

    /** Tells whether a message with a body of this length, if it were queued now, could leave at once and start a frame. */
    boolean isClearFor(long bodyBytes) {
        return sent == acknowledged + outgoing.size() && sent + MESSAGE_HEADER_BYTES + bodyBytes <= sendLimit;
    }

    /** Tells whether every byte before a position has been on the wire. */
    boolean hasSent(long position) {
        return furthestSent >= position;
    }

    boolean isAcknowledged(long position) {
        return acknowledged >= position;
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
        return onFrame(frame, (_, _) -> false);
    }

    /** Does the same, but if the frame holds exactly the next message, and that is long, first offers it to {@code taker}. */
    boolean onFrame(ByteBuffer frame, Taker taker) {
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
            endLoansBefore(peerReceived);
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
            if (position != received || !handOver(frame, taker)) {
                incoming.append(frame, (int) (end - received));
            }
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
            Loan loan = loans.peekLast();
            if (loan != null && loan.end > sent && length > 0) {
                length = offerBorrowed(link, loan, length);
            } else if (!offer(link, length, null)) {
                length = REFUSED;
            }
            if (length == REFUSED) {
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

    private boolean handOver(ByteBuffer payload, Taker taker) {
        int start = payload.position();
        int length = payload.remaining() - MESSAGE_HEADER_BYTES;
        if (length < LEAST_IN_PLACE_BYTES || incoming.size() > 0 || payload.getInt(start) != length) {
            return false;
        }
        ByteBuffer body = payload.slice(start + MESSAGE_HEADER_BYTES, length).order(ByteOrder.LITTLE_ENDIAN);
        return taker.take(payload.get(start + Integer.BYTES), body);
    }

    private void endLoansBefore(long position) {
        while (!loans.isEmpty() && loans.getFirst().end <= position) {
            loans.removeFirst();
        }
        if (!loans.isEmpty() && loans.getFirst().start < position) {
            // No correct peer has a part of one.
            returnLoans();
        }
    }

    /** Offers up to so many bytes while the last loan has yet to be sent, and returns how many were taken, or {@link #REFUSED}. */
    private int offerBorrowed(Transport.Link link, Loan last, int mostBytes) {
        if (last.start == sent && last.end - sent <= mostBytes && link instanceof Transport.GatheringLink) {
            int length = (int) (last.end - sent);
            try {
                return offer(link, length - (int) last.rest.byteSize(), last.rest) ? length : REFUSED;
            } catch (IllegalStateException _) {
                // The memory has been closed, so the message goes as a void one.
            }
        }
        returnLoans();
        return offer(link, mostBytes, null) ? mostBytes : REFUSED;
    }

    /** Puts the header in front of the payload where that lies in the queue, which saves copying it. */
    private boolean offer(Transport.Link link, int payloadBytes, @Nullable MemorySegment rest) {
        ByteBuffer frame = outgoing.view((int) (sent - acknowledged) - FRAME_HEADER_BYTES, FRAME_HEADER_BYTES);
        int start = frame.position();
        frame.get(start, covered);
        try {
            frame.put(type).putLong(id).put((byte) owedFlags);
            frame.putLong(sent).putLong(received).putInt((int) (receiveLimit - received));
            int length = FRAME_HEADER_BYTES + payloadBytes;
            return rest == null
                    ? link.offer(frame.array(), start, length)
                    : ((Transport.GatheringLink) link).offer(frame.array(), start, length, rest);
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
