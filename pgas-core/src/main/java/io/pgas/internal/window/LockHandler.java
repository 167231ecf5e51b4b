package io.pgas.internal.window;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.rma.MemoryHandler;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * A first-come, first-served reader-writer lock in a segment: Lamport's bakery (1974), with tickets from a fetch-and-add.
 *
 * <p>A rank marks its slot, draws a ticket and writes it there. It holds the lock once no conflicting slot has an earlier ticket,
 * where one still being drawn counts as earliest. Nothing is handed from rank to rank, and all that a rank has done shows in its own
 * slot. So wherever it dies, a waiter can evict it with one CAS. Its slot then keeps the EVICTED bit for good, as a tombstone. That tells
 * every later caller that a rank was lost here, and keeps the rank out if it was only silent and comes back.
 *
 * <pre>
 * segment:  0 tickets drawn    8 + 8 * rank its slot
 * slot:     0 if absent; or else ticket (bits 4 and up), PRESENT (bit 3), EVICTED (2), HOLDING (1), EXCLUSIVE (0)
 * request:  operation (u8), segment (i64), rank (i32), argument (i64): the tombstones that the caller knows of, or for EVICT the slot
 * reply:    DONE | EXPELLED | BLOCKED, rank (i32), its slot (i64), ticket of its event count (i32) | TOMBSTONES, each as rank (i32), slot (i64)
 * </pre>
 */
public final class LockHandler implements Handler {
    public static final int ID = HandlerIds.LOCKS;

    static final byte ENTER_SHARED = 0;
    static final byte ENTER_EXCLUSIVE = 1;
    static final byte LOOK_AGAIN = 2;
    static final byte LEAVE = 3;
    static final byte EVICT = 4;

    static final byte DONE = 0;
    static final byte EXPELLED = 1;
    static final byte BLOCKED = 2;
    static final byte TOMBSTONES = 3;

    private static final long EXCLUSIVE = 1;
    private static final long HOLDING = 2;
    private static final long EVICTED = 4;
    private static final long PRESENT = 8;
    private static final int TICKET_SHIFT = 4;
    private static final int ENTRY_BYTES = Integer.BYTES + Long.BYTES;

    private final FormattedHeap heap;
    private final Memory memory;
    private final int size;

    public LockHandler(FormattedHeap heap) {
        this.heap = heap;
        this.memory = heap.memory();
        this.size = heap.header().clusterSize();
    }

    static long segmentBytes(int ranks) {
        return (ranks + 1L) * Long.BYTES;
    }

    static ByteBuffer request(byte operation, long lock, int rank, long argument) {
        return Wire.allocate(1 + Long.BYTES + ENTRY_BYTES)
                .put(operation)
                .putLong(lock)
                .putInt(rank)
                .putLong(argument)
                .flip();
    }

    /** Returns the event count that advances when a rank's slot changes. Each waiter listens only for the rank just ahead of it. */
    static int eventOf(long lock, int rank) {
        return EventCounts.of(lock + rank);
    }

    static boolean hasTicket(long slot) {
        return slot >>> TICKET_SHIFT != 0;
    }

    static String describe(long slot) {
        return ((slot & HOLDING) != 0 ? "held" : "awaited")
                + ((slot & EXCLUSIVE) != 0 ? " the exclusive lock" : " the shared lock");
    }

    @Override
    public ByteBuffer serve(ByteBuffer request) {
        byte operation = request.get();
        long lock = request.getLong();
        int rank = request.getInt();
        long argument = request.getLong();
        MemoryHandler.checkOwner(heap, lock);
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a lock has no slot for rank " + rank);
        }
        try (SegmentAccess.Pin pin = heap.access().pin(lock, segmentBytes(size), Long.BYTES)) {
            Queue queue = new Queue(lock, pin.address());
            return switch (operation) {
                case ENTER_SHARED -> queue.enter(rank, PRESENT, argument);
                case ENTER_EXCLUSIVE -> queue.enter(rank, PRESENT | EXCLUSIVE, argument);
                case LOOK_AGAIN -> queue.look(rank, argument);
                case LEAVE -> answer(queue.set(rank, 0) ? DONE : EXPELLED);
                case EVICT -> queue.evict(rank, argument);
                default -> throw new IllegalArgumentException("unknown lock operation " + operation);
            };
        }
    }

    private static ByteBuffer answer(byte answer) {
        return Wire.allocate(1).put(0, answer);
    }

    /** One lock, while its segment is pinned. */
    private final class Queue {
        private final long lock;
        private final long base;

        Queue(long lock, long base) {
            this.lock = lock;
            this.base = base;
        }

        ByteBuffer enter(int rank, long flags, long knownTombstones) {
            boolean entered =
                    set(rank, flags) && set(rank, (memory.getAndAddLong(base, 1) + 1) << TICKET_SHIFT | flags);
            return entered ? look(rank, knownTombstones) : answer(EXPELLED);
        }

        ByteBuffer look(int rank, long knownTombstones) {
            long own = slot(rank);
            if ((own & (PRESENT | EVICTED)) != PRESENT) {
                return answer(EXPELLED);
            }
            int tombstones = 0;
            int ahead = -1;
            long aheadSlot = 0;
            for (int peer = 0; peer < size; peer++) {
                long slot = slot(peer);
                if ((slot & EVICTED) != 0) {
                    tombstones++;
                } else if (slot > aheadSlot
                        && slot >>> TICKET_SHIFT < own >>> TICKET_SHIFT
                        && ((slot | own) & EXCLUSIVE) != 0) {
                    ahead = peer;
                    aheadSlot = slot;
                }
            }
            if (tombstones > knownTombstones) {
                return set(rank, 0) ? listTombstones() : answer(EXPELLED);
            }
            if (ahead < 0) {
                boolean kept = memory.compareAndSetLong(address(rank), own, own | HOLDING);
                return answer(kept ? DONE : EXPELLED);
            }
            int ticket = heap.events().arm(eventOf(lock, ahead));
            if (slot(ahead) != aheadSlot) {
                // It may have advanced before the event count was armed, so the caller must not sleep.
                heap.events().advance(eventOf(lock, ahead));
            }
            return Wire.allocate(1 + ENTRY_BYTES + Integer.BYTES)
                    .put(BLOCKED)
                    .putInt(ahead)
                    .putLong(aheadSlot)
                    .putInt(ticket)
                    .flip();
        }

        /** Does nothing if the rank has moved on since it was seen, for then it may have left in good order. */
        ByteBuffer evict(int rank, long seen) {
            if ((seen & PRESENT) == 0) {
                throw new IllegalArgumentException("rank " + rank + " cannot be evicted: it was not seen in the queue");
            }
            if (memory.compareAndSetLong(address(rank), seen, seen | EVICTED)) {
                heap.events().advance(eventOf(lock, rank));
            }
            return answer(DONE);
        }

        /** Writes a rank's own slot, unless it has been evicted. */
        boolean set(int rank, long next) {
            long slot = slot(rank);
            if ((slot & EVICTED) != 0 || !memory.compareAndSetLong(address(rank), slot, next)) {
                return false;
            }
            heap.events().advance(eventOf(lock, rank));
            return true;
        }

        private ByteBuffer listTombstones() {
            ByteBuffer reply = Wire.allocate(1 + size * ENTRY_BYTES).put(TOMBSTONES);
            for (int peer = 0; peer < size; peer++) {
                long slot = slot(peer);
                if ((slot & EVICTED) != 0) {
                    reply.putInt(peer).putLong(slot);
                }
            }
            return reply.flip();
        }

        private long slot(int rank) {
            return memory.getLongVolatile(address(rank));
        }

        private long address(int rank) {
            return base + (rank + 1L) * Long.BYTES;
        }
    }
}
