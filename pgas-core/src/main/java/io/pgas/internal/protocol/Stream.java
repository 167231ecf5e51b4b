package io.pgas.internal.protocol;

import io.pgas.internal.route.ReplyLimit;
import io.pgas.internal.route.Route;
import io.pgas.internal.transport.Transport;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Deque;
import java.util.LinkedList;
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
 * has dealt with every whole message, so it holds at most one message and one window. The window is wider for a sender
 * that says that its path has a long delay, as far as the budget allows.
 *
 * <p>Long messages lie outside the queues, in memory that the {@link Budget} grants. An end that waits for such memory offers no
 * more room, and says so in each frame, so that the other end does not take it for stuck.
 *
 * <p>A message with borrowed memory goes from there to the link, and only ever whole, in one frame. Before any other frame carries
 * a part of it, the memory is copied into the queue, once. So the receiver's message is either the original, or starts with the
 * header that is in the queue; if that says void, it does not matter where the other bytes came from.
 */
final class Stream {
    static final int WINDOW_BYTES = 256 << 10;

    /** The most room that an end offers to one whose path has a long delay. */
    static final int WIDEST_WINDOW_BYTES = 4 << 20;

    static final int MAX_FRAME_BYTES = 64 << 10;

    static final int FRAME_HEADER_BYTES = 30;
    static final int MESSAGE_HEADER_BYTES = 5;
    /** A shorter message gains little by not being copied. */
    private static final int LEAST_IN_PLACE_BYTES = 8 << 10;

    /** A message from this length up to a frame's gets a frame to itself, so that the other end can take it where it lies. */
    private static final int LEAST_ALONE_BYTES = 32 << 10;

    private static final int PROBE = 1;
    private static final int GAP = 2;
    private static final int WAITING = 4;
    private static final int LONG_PATH = 8;
    private static final int REFUSED = -1;

    /** May deal with a message where it lies in its frame. */
    @FunctionalInterface
    interface Taker {
        /** Takes the next message, whose body is valid only during this call, or returns false with the buffer unchanged. */
        boolean take(int kind, ByteBuffer body);
    }

    /** A message between two positions, whose last bytes are not in the queue. */
    private record Loan(long start, long end, MemorySegment rest) {}

    /** A message between two positions. */
    private record Extent(long start, long end) {}

    private final byte type;
    private final long id;
    private final Account account;
    private final ByteQueue outgoing;

    /** What follows the bytes of {@link #outgoing}. */
    private final Backlog backlog = new Backlog();

    private final ByteQueue incoming;

    /** The next message, if it is a long one. It comes before the bytes of {@link #incoming}. */
    private @Nullable Assembly assembly;

    @SuppressWarnings("JdkObsolete") // An ArrayDeque that runs out of memory while it grows loses its elements.
    private final Deque<Loan> loans = new LinkedList<>();

    /** The messages that are still to be sent in frames of their own. */
    @SuppressWarnings("JdkObsolete")
    private final Deque<Extent> alone = new LinkedList<>();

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
    private boolean peerIsWaiting;
    private boolean peerHasLongPath;
    private int longPathBytes;

    /** Whether a payload has been dropped for lack of memory, and must be asked for again. */
    private boolean dropped;

    Stream(byte type, long id, Account account) {
        this.type = type;
        this.id = id;
        this.account = account;
        this.outgoing = new ByteQueue(FRAME_HEADER_BYTES, account.budget());
        this.incoming = new ByteQueue(0, account.budget());
    }

    /**
     * Queues a message, leaving the body's position, and returns the position of its end. A body over {@link
     * ReplyLimit#SHORT_BYTES} is not copied, so its bytes must never change. If this throws, nothing has been queued.
     */
    long send(int kind, ByteBuffer body) {
        int length = body.remaining();
        if (length > ReplyLimit.SHORT_BYTES || backlog.size() > 0) {
            backlog.add(kind, body, type == Frames.REPLIES ? account.replying : null);
        } else {
            if (length >= LEAST_ALONE_BYTES && length < MAX_FRAME_BYTES) {
                outgoing.makeRoom(MESSAGE_HEADER_BYTES + length);
                alone.add(new Extent(end(), end() + MESSAGE_HEADER_BYTES + length));
            }
            outgoing.appendMessage(kind, body, 0);
        }
        return end();
    }

    /**
     * Does the same for a message whose body goes on with {@code rest}, which is borrowed until the message is acknowledged or
     * {@link #returnLoans} is called. If it is closed before then, the message may arrive as a {@link Messages#VOID} instead.
     */
    long send(int kind, ByteBuffer body, MemorySegment rest) {
        backlog.moveTo(outgoing, backlog.size());
        int restBytes = (int) rest.byteSize();
        Loan loan = new Loan(end(), end() + MESSAGE_HEADER_BYTES + body.remaining() + restBytes, rest);
        outgoing.makeRoom((int) (loan.end - loan.start));
        loans.add(loan);
        outgoing.appendMessage(kind, body, restBytes);
        return loan.end;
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

    /** Returns how many bytes this end tries to keep in flight. */
    int sendWindow() {
        return longPathBytes <= WINDOW_BYTES ? WINDOW_BYTES : Math.min(longPathBytes, widestWindow());
    }

    /** Tells whether a message that fills a frame is ready to leave. */
    boolean hasFullFrame() {
        return !alone.isEmpty() && alone.getFirst().end <= sendLimit;
    }

    int unacknowledgedBytes() {
        return outgoing.size() + backlog.size();
    }

    /** Returns how many bytes this end keeps, to send or to deal with. */
    long keptBytes() {
        return (long) outgoing.size()
                + backlog.keptBytes()
                + incoming.size()
                + (assembly == null ? 0 : assembly.keptBytes());
    }

    /** Tells whether either end is waiting for its budget. */
    boolean isWaitingForMemory() {
        return peerIsWaiting || account.isWaiting();
    }

    /** Gives the queues' spare room back. */
    void trim() {
        outgoing.trim();
        incoming.trim();
    }

    /** Gives everything back to the budget, since the connection has closed. */
    void release() {
        account.cancelReservations();
        endAssembly();
        backlog.release();
        outgoing.release();
        incoming.release();
    }

    /** Tells whether a message with a body of this length, if it were queued now, could leave at once and start a frame. */
    boolean isClearFor(long bodyBytes) {
        return sent == end() && sent + MESSAGE_HEADER_BYTES + bodyBytes <= sendLimit;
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
                || room > WIDEST_WINDOW_BYTES) {
            throw new IllegalArgumentException("a frame lies outside its stream's window");
        }
        account.onHeard();
        peerIsWaiting = (flags & WAITING) != 0;
        peerHasLongPath = (flags & LONG_PATH) != 0;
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
        if (end > received && account.isWaiting() && account.budget().isTight()) {
            // Even a window for each of many waiting peers would be too much.
            dropped = true;
        } else if (position > received) {
            if (gapReportedAt != received) {
                gapReportedAt = received;
                owe(GAP);
            }
        } else if (end > received) {
            int fresh = (int) (end - received);
            int taken = position == received && handOver(frame, taker) ? fresh : keep(frame, fresh);
            received += taken;
            advanced |= taken > 0;
            if (isLongMessageArriving()) {
                // Without waiting for the rest of the window to fill the queue.
                beginAssembly();
            }
        }
        return advanced;
    }

    /**
     * Tells whether a whole message has arrived; if not, offers the other end more room, unless the budget has none.
     *
     * @throws IllegalArgumentException if the next message's length is impossible
     */
    boolean hasMessage() {
        if (assembly != null) {
            if (assembly.isComplete()) {
                return true;
            }
        } else if (incoming.size() >= MESSAGE_HEADER_BYTES) {
            int length = incoming.intAt(0);
            if (length < 0 || length > Route.MAX_MESSAGE_BYTES) {
                throw new IllegalArgumentException("a message claims to have " + length + " bytes");
            }
            if (incoming.size() - MESSAGE_HEADER_BYTES >= length) {
                // One that fits the window may have come in whole while it waited.
                account.receiving.withdraw();
                return true;
            }
            if (isLongMessageArriving() && !beginAssembly()) {
                return false;
            }
        }
        if (dropped && !account.isWaiting()) {
            dropped = false;
            owe(GAP);
        }
        receiveLimit = Math.max(receiveLimit, received + (peerHasLongPath ? widestWindow() : WINDOW_BYTES));
        if (receiveLimit - announcedLimit >= WINDOW_BYTES / 4) {
            owe(0);
        }
        return false;
    }

    /** Returns how many whole messages of the next one's kind lie ahead in a row, up to {@code most}. */
    int countRun(int most) {
        if (assembly != null) {
            return 1;
        }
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
        if (assembly != null) {
            return this::peekBody;
        }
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
        return assembly != null ? assembly.kind : incoming.byteAt(Integer.BYTES);
    }

    /** Returns the error that has cut the next message's body down to its first bytes, or null if the body is whole. */
    @Nullable
    OutOfMemoryError nextShortage() {
        return assembly == null ? null : assembly.shortage;
    }

    /** Returns the body of the next message, which is valid until the next message or frame. */
    ByteBuffer peekBody() {
        return assembly != null ? assembly.body() : incoming.view(MESSAGE_HEADER_BYTES, incoming.intAt(0));
    }

    void removeMessage() {
        if (assembly != null) {
            endAssembly();
        } else {
            incoming.discard(MESSAGE_HEADER_BYTES + incoming.intAt(0));
        }
    }

    /** Removes the next message and returns its body, which is valid until the next message or frame. */
    ByteBuffer takeBody() {
        ByteBuffer body = peekBody();
        removeMessage();
        return body;
    }

    boolean wantsToTransmit() {
        return owesFrame || sendableBytes() > 0;
    }

    /** Offers frames for as long as the link takes them, and returns how many it took. */
    int transmit(Transport.Link link) {
        int frames = 0;
        int mostPayload = Math.min(link.maxFrameLength(), MAX_FRAME_BYTES) - FRAME_HEADER_BYTES;
        longPathBytes = link.longPathBytes();
        while (wantsToTransmit()) {
            int length = (int) Math.min(sendableBytes(), mostPayload);
            if (backlog.size() > 0 && !fillQueue(sent + length)) {
                break;
            }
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
            if (!alone.isEmpty() && alone.getFirst().end <= sent) {
                alone.removeFirst();
            }
            assert acknowledged <= sent && furthestSent <= end() : "the positions of a stream are out of order";
            announcedLimit = receiveLimit;
            owesFrame = false;
            owedFlags = 0;
            frames++;
        }
        return frames;
    }

    /** Has the queue reach as far as a position, unless the Java heap is full. */
    private boolean fillQueue(long position) {
        int lacking = (int) Math.max(0, position - acknowledged - outgoing.size());
        boolean fits = outgoing.reserve(lacking);
        if (fits) {
            backlog.moveTo(outgoing, lacking);
        }
        return fits;
    }

    /** Keeps the last {@code length} bytes of a frame, and returns how many of them there was memory for. The rest count as lost. */
    private int keep(ByteBuffer frame, int length) {
        int taken = assembly == null ? 0 : assembly.fill(frame, length);
        int left = length - taken;
        if (!incoming.reserve(left)) {
            return taken;
        }
        incoming.append(frame, frame.limit() - left, left);
        return length;
    }

    /** Tells whether the queue holds the start of a long message, and nothing else. */
    private boolean isLongMessageArriving() {
        int length = assembly == null && incoming.size() >= MESSAGE_HEADER_BYTES ? incoming.intAt(0) : 0;
        return length > ReplyLimit.SHORT_BYTES
                && length <= Route.MAX_MESSAGE_BYTES
                && length > incoming.size() - MESSAGE_HEADER_BYTES;
    }

    /** Moves the start of a long message out of the queue, or waits in line for the memory. */
    private boolean beginAssembly() {
        int length = incoming.intAt(0);
        Reservation reservation = account.receiving;
        if (!reservation.mayTake(length)) {
            reservation.await(length);
            return false;
        }
        Assembly begun = new Assembly(nextKind(), length, reservation);
        assembly = begun;
        reservation.withdraw();
        int arrived = incoming.size() - MESSAGE_HEADER_BYTES;
        begun.fill(incoming.view(MESSAGE_HEADER_BYTES, arrived), arrived);
        incoming.discard(incoming.size());
        return true;
    }

    private void endAssembly() {
        if (assembly != null) {
            assembly.release();
            assembly = null;
        }
    }

    private boolean handOver(ByteBuffer payload, Taker taker) {
        int start = payload.position();
        int length = payload.remaining() - MESSAGE_HEADER_BYTES;
        if (length < LEAST_IN_PLACE_BYTES
                || incoming.size() > 0
                || assembly != null
                || payload.getInt(start) != length) {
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
            frame.put(type).putLong(id).put((byte)
                    (owedFlags | (account.isWaiting() ? WAITING : 0) | (longPathBytes > WINDOW_BYTES ? LONG_PATH : 0)));
            frame.putLong(sent).putLong(received).putInt((int) (receiveLimit - received));
            int length = FRAME_HEADER_BYTES + payloadBytes;
            return rest == null
                    ? link.offer(frame.array(), start, length)
                    : ((Transport.GatheringLink) link).offer(frame.array(), start, length, rest);
        } finally {
            frame.put(start, covered);
        }
    }

    /** A message that travels alone waits for room for all of it, which comes once the other end has taken those before it. */
    private long sendableBytes() {
        long limit = Math.min(end(), sendLimit);
        Extent next = alone.peekFirst();
        if (next != null) {
            boolean waits = sent < next.start || (sent == next.start && next.end > limit);
            limit = Math.min(limit, waits ? next.start : next.end);
        }
        return limit - sent;
    }

    private int widestWindow() {
        return Math.clamp(account.budget().windowBytes(), WINDOW_BYTES, WIDEST_WINDOW_BYTES);
    }

    /** Returns the position after everything that has been queued. */
    private long end() {
        return acknowledged + unacknowledgedBytes();
    }

    private void owe(int flags) {
        owesFrame = true;
        owedFlags |= flags;
    }
}
