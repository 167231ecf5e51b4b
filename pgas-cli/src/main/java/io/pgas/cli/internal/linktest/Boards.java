package io.pgas.cli.internal.linktest;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.internal.heap.PointerLayout;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The segment in which each rank shows how far it has got and what it has found.
 *
 * <pre>
 * pointer to the target of puts: 8 | heartbeat: 8 | counter for adds: 8 | for each rank: the step that it has reached: 8
 * | for each rank: 1 once its row is here: 8, its row
 * </pre>
 *
 * A link may be dead from the start, so no collective can hand these pointers round. Instead the board is the first segment
 * that each rank attaches, and all have one size, so their pointers differ only in the rank.
 */
final class Boards {
    private static final long TARGET = 0;
    private static final long HEARTBEAT = 8;
    private static final long COUNTER = 16;
    private static final long STEPS = 24;

    private final GlobalMemory memory;
    private final int size;
    private final long rows;
    private final long rowStride;
    private final GlobalPtr own;

    Boards(Pgas pgas, int messageBytes) {
        memory = pgas.memory();
        size = pgas.size();
        rows = STEPS + (long) Long.BYTES * size;
        rowStride = Long.BYTES + (long) Long.BYTES * Math.ceilDiv(Row.byteSize(size), Long.BYTES);
        own = pgas.attach(rows + rowStride * size).pointer();
        memory.putLong(own.plus(TARGET), pgas.attach(messageBytes).pointer().bits());
    }

    /** Returns where puts to {@code owner} go, or the null pointer if it has not said yet. */
    GlobalPtr target(int owner) {
        return new GlobalPtr(memory.getLong(at(owner, TARGET)));
    }

    GlobalPtr heartbeat(int owner) {
        return at(owner, HEARTBEAT);
    }

    GlobalPtr counter(int owner) {
        return at(owner, COUNTER);
    }

    /** Returns the word in which {@code owner} keeps the step that {@code rank} has reached. */
    GlobalPtr step(int owner, int rank) {
        return at(owner, STEPS + (long) Long.BYTES * rank);
    }

    void writeRow(int rank, Row row) {
        GlobalPtr slot = own.plus(rows + rowStride * rank);
        memory.put(slot.plus(Long.BYTES), MemorySegment.ofArray(row.encode()));
        memory.putLong(slot, 1);
    }

    /** Returns the copy that {@code owner} has of the row of {@code rank}, if it has one. */
    @Nullable
    Row readRow(int owner, int rank) {
        GlobalPtr slot = at(owner, rows + rowStride * rank);
        if (memory.getLong(slot) == 0) {
            return null;
        }
        byte[] bytes = new byte[Row.byteSize(size)];
        memory.get(slot.plus(Long.BYTES), MemorySegment.ofArray(bytes));
        return Row.decode(rank, size, bytes);
    }

    private GlobalPtr at(int owner, long offset) {
        return new GlobalPtr(PointerLayout.withRank(own.bits(), owner)).plus(offset);
    }
}
