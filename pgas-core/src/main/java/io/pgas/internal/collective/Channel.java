package io.pgas.internal.collective;

import io.pgas.Segment;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Streams data between two members that both know its length, through a ring in the receiver's heap. The ring stays in the cache, the
 * two copies overlap in time, and memory grows with neither the data nor the number of senders.
 *
 * <p>A ring serves one transfer at a time, which its owner opens by giving the sender credit: the position up to which it may write.
 * The sender writes a piece and then its end into {@code written}. The owner takes it out and then extends the credit, which never
 * exceeds what it has taken by more than the ring. So no byte is overwritten unread.
 *
 * <p>Positions start at 0 in each transfer. The owner clears {@code written} before the first credit, when nobody may write. The sender
 * clears its credit before the last piece: by then it has seen the last credit of this transfer, and the first of the next one follows
 * that piece. Every write is thus awaited by its receiver, so between collectives a member can replace or detach its segment alone.
 *
 * <pre>
 * segment:  0 written    64 + 8 * member the credit that it has given    then, at a multiple of 64, the ring
 * </pre>
 */
final class Channel {
    /** Stands for the missing side of a transfer in one direction. */
    static final int NOBODY = -1;

    /** Takes the pieces of a transfer. */
    interface Sink {
        /** Takes the bytes at an address of the heap, which are due at an offset of {@code target}. */
        void accept(Memory memory, long address, MemorySegment target, long offset, int bytes);
    }

    static final Sink COPY = Memory::read;

    private static final int LINE_BYTES = 64;
    private static final int WRITTEN = 0;
    private static final int CREDITS = LINE_BYTES;

    /** A piece fills the longest frame. */
    private static final int PIECE_BYTES = 61 << 10;

    /** Where a piece costs no system call, shorter ones let the receiver start sooner. */
    private static final int MAPPED_PIECE_BYTES = PIECE_BYTES / 2;

    private static final int LEAST_RING_BYTES = 2 << 10;
    private static final int MOST_RING_BYTES = 8 * PIECE_BYTES;
    private static final MemorySegment NOTHING = MemorySegment.ofArray(new byte[0]);

    /** All members' rings have the same size, since they grow in the same collectives or not at all. */
    private record Ring(Segment segment, long address, int bytes) {}

    private final Mailbox mailbox;
    private final Memory memory;
    private final SegmentAllocator segments;
    private final int ringOffset;
    private @Nullable Ring ring;
    private @Nullable Ring proposed;

    Channel(Mailbox mailbox, SegmentAllocator segments) {
        this.mailbox = mailbox;
        this.memory = mailbox.memory;
        this.segments = segments;
        this.ringOffset = CREDITS + Math.ceilDiv(mailbox.members.size() * Long.BYTES, LINE_BYTES) * LINE_BYTES;
    }

    /** Attaches a larger ring if transfers of so many bytes would gain by it. Nobody uses it until {@link #settle}. */
    void propose(long bytes) {
        int wanted = Math.clamp(Long.highestOneBit(2 * bytes - 1), LEAST_RING_BYTES, MOST_RING_BYTES);
        Ring latest = proposed != null ? proposed : ring;
        if (latest == null || wanted > latest.bytes) {
            settle(false);
            Segment segment = segments.attach(ringOffset + wanted);
            proposed = new Ring(segment, mailbox.addressOf(segment.pointer().bits()), wanted);
            publish(proposed);
        }
    }

    /** Keeps a proposed ring if all members have agreed on the collective, and so have proposed the same, or else drops it. */
    void settle(boolean agreed) {
        Ring fresh = proposed;
        if (fresh != null) {
            proposed = null;
            Ring dropped = agreed ? ring : fresh;
            ring = agreed ? fresh : ring;
            publish(ring);
            if (dropped != null) {
                dropped.segment.close();
            }
        }
    }

    /** Detaches whatever it has attached. */
    void close() {
        for (Ring attached : new Ring[] {proposed, ring}) {
            if (attached != null) {
                attached.segment.close();
            }
        }
        proposed = null;
        ring = null;
    }

    void send(int to, MemorySegment source, long start, long bytes) {
        exchange(to, source, start, bytes, NOBODY, NOTHING, 0, 0, COPY);
    }

    void receive(int from, MemorySegment target, long start, long bytes, Sink sink) {
        exchange(NOBODY, NOTHING, 0, 0, from, target, start, bytes, sink);
    }

    /** Sends and receives at once, so that members in a cycle do not wait for each other. A side of no bytes involves nobody. */
    void exchange(
            int to,
            MemorySegment source,
            long sourceStart,
            long sourceBytes,
            int from,
            MemorySegment target,
            long targetStart,
            long targetBytes,
            Sink sink) {
        Ring own = ring;
        if (own == null) {
            throw new IllegalStateException("a transfer has no ring");
        }
        long credit = own.address + creditOffset(to);
        long written = own.address + WRITTEN;
        memory.putLongRelease(written, 0);
        long sent = 0;
        long taken = 0;
        long granted = 0;
        while (sent < sourceBytes || taken < targetBytes) {
            long grant = Math.min(targetBytes, taken + own.bytes);
            if (grant > granted && (grant == targetBytes || grant - granted >= own.bytes / 4)) {
                granted = grant;
                mailbox.store(from, creditOffset(mailbox.members.rank()), granted, 0, NOTHING, 0, 0);
            }
            long sendable = sent < sourceBytes ? memory.getLongVolatile(credit) - sent : 0;
            if (sendable > 0) {
                int place = (int) (sent % own.bytes);
                int most = mailbox.isMapped(to) ? MAPPED_PIECE_BYTES : PIECE_BYTES;
                int bytes = (int) Math.min(sendable, Math.min(most, own.bytes - place));
                if (sent + bytes == sourceBytes) {
                    memory.putLongVolatile(credit, 0);
                }
                mailbox.store(to, WRITTEN, sent + bytes, ringOffset + place, source, sourceStart + sent, bytes);
                sent += bytes;
            }
            long arrived = taken < targetBytes ? memory.getLongVolatile(written) - taken : 0;
            if (arrived > 0) {
                int place = (int) (taken % own.bytes);
                int bytes = (int) Math.min(arrived, Math.min(PIECE_BYTES, own.bytes - place));
                sink.accept(memory, own.address + ringOffset + place, target, targetStart + taken, bytes);
                taken += bytes;
            } else if (sendable <= 0) {
                if (taken == targetBytes) {
                    mailbox.await(to, credit, sent + 1);
                } else if (sent == sourceBytes) {
                    mailbox.await(from, written, taken + 1);
                } else {
                    mailbox.awaitEither(to, credit, sent + 1, from, written, taken + 1);
                }
            }
        }
        if (sourceBytes > 0) {
            mailbox.awaitDeliveries();
        }
    }

    private void publish(@Nullable Ring current) {
        memory.putLongVolatile(
                mailbox.address + Inboxes.CHANNEL,
                current == null ? 0 : current.segment.pointer().bits());
    }

    private static int creditOffset(int member) {
        return CREDITS + member * Long.BYTES;
    }
}
