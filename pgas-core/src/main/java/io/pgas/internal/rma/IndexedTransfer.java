package io.pgas.internal.rma;

import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;

/**
 * Reads or updates scattered elements, each atomically. The elements on one rank lie in one segment, so they share a guard and, over
 * the network, a request. They are applied in the order given.
 *
 * <pre>
 * request:  the {@link Updates} number, plus READ if it only names the type (u8), count (i32), pointers (i64 each),
 *           and unless READ, operands (i64 each)
 * reply:    for READ, the values (i64 each)
 * </pre>
 */
public final class IndexedTransfer {
    public static final int ID = HandlerIds.INDEXED;

    /** The elements of one transfer. Their cache lines stay near the core between the two passes of {@link #apply}. */
    public static final int MOST_ELEMENTS = 2048;

    /** Flags an operation that reads. */
    public static final int READ = 64;

    /** Ends a chain. Any other link is one more than an element's index. */
    private static final int END = 0;

    private record Sent(Route route, Reply reply, int rank) {}

    private final long[] pointers;
    private final long[] values;

    // Each rank's elements form a chain. So pointers and values stay in the caller's order.
    private final int[] firstOfRank;
    private final int[] next;
    private final long[] greatestOfRank;

    // The transfer under way.
    private int operation;
    private int update;
    private int count;

    /** Keeps the compiler from dropping the reads that fetch ahead. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    /** Makes room for transfers, one at a time, of up to so many elements whose owners are numbered below {@code ranks}. */
    public IndexedTransfer(int capacity, int ranks) {
        this.pointers = new long[capacity];
        this.values = new long[capacity];
        this.next = new int[capacity];
        this.firstOfRank = new int[ranks];
        this.greatestOfRank = new long[ranks];
    }

    /** Returns what serves other ranks' transfers on a heap. */
    public static Handler handler(FormattedHeap heap) {
        return request -> {
            int operation = request.get();
            int count = request.getInt();
            Wire.require(count > 0 && count <= MOST_ELEMENTS, "the number of elements");
            IndexedTransfer transfer = new IndexedTransfer(count, heap.rank() + 1);
            transfer.begin(operation, count);
            request.asLongBuffer().get(transfer.pointers).get(transfer.values, 0, transfer.reads() ? 0 : count);
            MemoryHandler.checkOwner(heap, transfer.pointers[0]);
            transfer.chainReceived();
            transfer.apply(heap, heap.rank());
            ByteBuffer reply = Wire.allocate(transfer.reads() ? count * Long.BYTES : 0);
            reply.asLongBuffer().put(transfer.values, 0, transfer.reads() ? count : 0);
            return reply;
        };
    }

    public int capacity() {
        return pointers.length;
    }

    /** Starts a transfer of so many elements, and forgets the last. */
    public void begin(int operation, int count) {
        this.operation = operation;
        this.update = Updates.check(operation & ~READ);
        this.count = count;
        Arrays.fill(firstOfRank, END);
    }

    /** Gives an element its pointer. This is called for every element, from the last to the first. */
    public void prepend(int index, long pointer) {
        int rank = PointerLayout.rank(pointer);
        pointers[index] = pointer;
        next[index] = firstOfRank[rank];
        firstOfRank[rank] = index + 1;
        greatestOfRank[rank] = next[index] == END ? pointer : Math.max(greatestOfRank[rank], pointer);
    }

    /** Does the transfer on all its ranks at once. {@code elements} has an operand, or room for a value, for each pointer. */
    void run(LongFunction<Route> routing, MemorySegment elements) {
        if (!reads()) {
            takeOperands(elements);
        }
        List<Sent> requests = new ArrayList<>();
        try {
            start(routing, requests);
            for (Sent sent : requests) {
                ByteBuffer reply = sent.route.await(sent.reply);
                if (reads()) {
                    decode(reply, sent.rank);
                }
            }
        } catch (RuntimeException | Error failure) {
            if (!reads()) {
                // No update may land on the other ranks after the call has ended.
                requests.forEach(sent -> sent.route.awaitEnd(sent.reply));
            }
            throw failure;
        }
        if (reads()) {
            giveValues(elements);
        }
    }

    /** Applies the elements on mapped ranks, and adds a request for each other rank. */
    private void start(LongFunction<Route> routing, List<Sent> requests) {
        for (int rank = 0; rank < firstOfRank.length; rank++) {
            if (firstOfRank[rank] != END) {
                Route route = routing.apply(pointers[firstOfRank[rank] - 1]);
                if (route.heap() instanceof FormattedHeap heap) {
                    apply(heap, rank);
                } else {
                    Reply reply = new Reply();
                    route.sendPiece(ID, encode(rank), null, reply);
                    requests.add(new Sent(route, reply, rank));
                }
            }
        }
    }

    /** Copies longs in bulk, since single accesses to a segment are slow until they have been compiled. */
    private void takeOperands(MemorySegment elements) {
        if (Updates.bytes(update) == Long.BYTES) {
            MemorySegment.copy(elements, ValueLayout.JAVA_LONG_UNALIGNED, 0, values, 0, count);
        } else {
            for (int index = 0; index < count; index++) {
                values[index] = Updates.read(update, elements, (long) index * Integer.BYTES);
            }
        }
    }

    private void giveValues(MemorySegment elements) {
        if (Updates.bytes(update) == Long.BYTES) {
            MemorySegment.copy(values, 0, elements, ValueLayout.JAVA_LONG_UNALIGNED, 0, count);
        } else {
            for (int index = 0; index < count; index++) {
                Updates.write(update, elements, (long) index * Integer.BYTES, values[index]);
            }
        }
    }

    /** Refuses pointers that are misaligned, or not all in one segment. */
    private void chainReceived() {
        long start = PointerLayout.start(pointers[0]);
        int misaligned = Updates.bytes(update) - 1;
        for (int index = count - 1; index >= 0; index--) {
            long pointer = pointers[index];
            Wire.require(
                    PointerLayout.start(pointer) == start && ((pointer - start) & misaligned) == 0,
                    "an element's offset");
            prepend(index, pointer);
        }
    }

    private ByteBuffer encode(int rank) {
        int length = 0;
        for (int link = firstOfRank[rank]; link != END; link = next[link - 1]) {
            length++;
        }
        ByteBuffer request = Wire.allocate(1 + Integer.BYTES + (reads() ? 1 : 2) * length * Long.BYTES);
        request.put((byte) operation).putInt(length);
        putChain(request, rank, pointers);
        if (!reads()) {
            putChain(request, rank, values);
        }
        return request.flip();
    }

    private void putChain(ByteBuffer request, int rank, long[] words) {
        for (int link = firstOfRank[rank]; link != END; link = next[link - 1]) {
            request.putLong(words[link - 1]);
        }
    }

    private void decode(ByteBuffer reply, int rank) {
        for (int link = firstOfRank[rank]; link != END; link = next[link - 1]) {
            values[link - 1] = reply.getLong();
        }
    }

    /** An atomic update waits for its cache miss, whereas plain reads miss together. So a pass of reads comes first. */
    private void apply(FormattedHeap heap, int rank) {
        int bytes = Updates.bytes(update);
        int first = firstOfRank[rank];
        long start = PointerLayout.start(pointers[first - 1]);
        Memory memory = heap.memory();
        try (SegmentAccess.Pin pin = heap.access().pin(start, greatestOfRank[rank] - start + bytes, bytes)) {
            long origin = pin.address() - start;
            prefetch(memory, origin, first);
            int wordOp = reads() ? WordOp.GET + Updates.width(update) : Updates.wordOp(update);
            applyEach(memory, wordOp, origin, first);
        }
    }

    private void prefetch(Memory memory, long origin, int first) {
        long sum = 0;
        for (int link = first; link != END; link = next[link - 1]) {
            sum += memory.getLongPlain((origin + pointers[link - 1]) & -Long.BYTES);
        }
        prefetched = sum;
    }

    private void applyEach(Memory memory, int wordOp, long origin, int first) {
        for (int link = first; link != END; link = next[link - 1]) {
            int index = link - 1;
            long address = origin + pointers[index];
            values[index] = wordOp == Updates.NO_WORD_OP
                    ? Updates.apply(memory, update, address, values[index])
                    : WordOp.apply(memory, wordOp, address, values[index], 0);
        }
    }

    private boolean reads() {
        return (operation & READ) != 0;
    }
}
