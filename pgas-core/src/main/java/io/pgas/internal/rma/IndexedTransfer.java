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

    private record Sent(Route route, Reply reply, int from, int to) {}

    private final int operation;
    private final int update;
    private final long[] pointers;
    private final long[] values;

    /** Keeps the compiler from dropping the reads that fetch ahead. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    private IndexedTransfer(int operation, int count) {
        this.operation = operation;
        this.update = Updates.check(operation & ~READ);
        this.pointers = new long[count];
        this.values = new long[count];
    }

    /** Returns what serves other ranks' transfers on a heap. */
    public static Handler handler(FormattedHeap heap) {
        return request -> {
            int operation = request.get();
            int count = request.getInt();
            Wire.require(count > 0 && count <= MOST_ELEMENTS, "the number of elements");
            IndexedTransfer transfer = new IndexedTransfer(operation, count);
            request.asLongBuffer().get(transfer.pointers).get(transfer.values, 0, transfer.reads() ? 0 : count);
            MemoryHandler.checkOwner(heap, transfer.pointers[0]);
            transfer.apply(heap, 0, count);
            ByteBuffer reply = Wire.allocate(transfer.reads() ? count * Long.BYTES : 0);
            reply.asLongBuffer().put(transfer.values, 0, transfer.reads() ? count : 0);
            return reply;
        };
    }

    /** Does one transfer on all its ranks at once. {@code elements} has an operand, or room for a value, for each pointer. */
    static void run(LongFunction<Route> routing, int ranks, int operation, long[] pointers, MemorySegment elements) {
        IndexedTransfer sorted = new IndexedTransfer(operation, pointers.length);
        int[] ends = new int[ranks + 1];
        int[] places = sorted.sortByRank(pointers, ends);
        if (!sorted.reads()) {
            sorted.takeOperands(elements, places);
        }
        sorted.runSorted(routing, ends);
        int bytes = Updates.bytes(sorted.update);
        for (int index = 0; sorted.reads() && index < places.length; index++) {
            Updates.write(sorted.update, elements, (long) index * bytes, sorted.values[places[index]]);
        }
    }

    /** A stable counting sort. Leaves the end of each rank's run in {@code ends}, and returns where each element went. */
    private int[] sortByRank(long[] unsorted, int[] ends) {
        for (long pointer : unsorted) {
            ends[PointerLayout.rank(pointer) + 1]++;
        }
        for (int rank = 1; rank < ends.length; rank++) {
            ends[rank] += ends[rank - 1];
        }
        int[] places = new int[unsorted.length];
        for (int index = 0; index < unsorted.length; index++) {
            places[index] = ends[PointerLayout.rank(unsorted[index])]++;
            pointers[places[index]] = unsorted[index];
        }
        return places;
    }

    /** Copies them out in bulk, since single accesses to a segment are slow until they have been compiled. */
    private void takeOperands(MemorySegment elements, int[] places) {
        if (Updates.bytes(update) == Long.BYTES) {
            long[] operands = elements.toArray(ValueLayout.JAVA_LONG_UNALIGNED);
            for (int index = 0; index < places.length; index++) {
                values[places[index]] = operands[index];
            }
        } else {
            int[] operands = elements.toArray(ValueLayout.JAVA_INT_UNALIGNED);
            for (int index = 0; index < places.length; index++) {
                values[places[index]] = operands[index];
            }
        }
    }

    private void runSorted(LongFunction<Route> routing, int[] ends) {
        List<Sent> requests = new ArrayList<>();
        for (int from = 0; from < pointers.length; ) {
            int to = ends[PointerLayout.rank(pointers[from])];
            Route route = routing.apply(pointers[from]);
            if (route.heap() instanceof FormattedHeap heap) {
                apply(heap, from, to);
            } else {
                Reply reply = new Reply();
                route.sendPiece(ID, encode(from, to), null, reply);
                requests.add(new Sent(route, reply, from, to));
            }
            from = to;
        }
        for (Sent sent : requests) {
            sent.route.await(sent.reply).asLongBuffer().get(values, sent.from, reads() ? sent.to - sent.from : 0);
        }
    }

    private ByteBuffer encode(int from, int to) {
        int count = to - from;
        int operands = reads() ? 0 : count;
        ByteBuffer request = Wire.allocate(1 + Integer.BYTES + (count + operands) * Long.BYTES);
        request.put((byte) operation).putInt(count);
        request.asLongBuffer().put(pointers, from, count).put(values, from, operands);
        return request.rewind();
    }

    /** An atomic update waits for its cache miss, whereas plain reads miss together. So a pass of reads comes first. */
    private void apply(FormattedHeap heap, int from, int to) {
        int bytes = Updates.bytes(update);
        long start = PointerLayout.start(pointers[from]);
        Memory memory = heap.memory();
        try (SegmentAccess.Pin pin = heap.access().pin(start, extent(start, from, to) + bytes, bytes)) {
            long origin = pin.address() - start;
            prefetch(memory, origin, from, to);
            int wordOp = reads() ? WordOp.GET + Updates.width(update) : Updates.wordOp(update);
            applyEach(memory, wordOp, origin, from, to);
        }
    }

    private void prefetch(Memory memory, long origin, int from, int to) {
        long sum = 0;
        for (int index = from; index < to; index++) {
            sum += memory.getLongPlain((origin + pointers[index]) & -Long.BYTES);
        }
        prefetched = sum;
    }

    private void applyEach(Memory memory, int wordOp, long origin, int from, int to) {
        for (int index = from; index < to; index++) {
            long address = origin + pointers[index];
            values[index] = wordOp == Updates.NO_WORD_OP
                    ? Updates.apply(memory, update, address, values[index])
                    : WordOp.apply(memory, wordOp, address, values[index], 0);
        }
    }

    /** Returns the greatest offset from {@code start}, and refuses any that is negative or misaligned. */
    private long extent(long start, int from, int to) {
        long greatest = 0;
        long allBits = 0;
        for (int index = from; index < to; index++) {
            greatest = Math.max(greatest, pointers[index] - start);
            allBits |= pointers[index] - start;
        }
        Wire.require(allBits >= 0 && allBits % Updates.bytes(update) == 0, "an element's offset");
        return greatest;
    }

    private boolean reads() {
        return (operation & READ) != 0;
    }
}
