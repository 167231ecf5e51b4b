package io.pgas.internal.heap;

import io.pgas.InvalidPointerException;
import io.pgas.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Checked access to one heap through global pointers. Every route ends here, in the caller's process or the owner's, which is
 * why atomics on a word are mutually atomic and a bad pointer gets the same refusal whichever way it came.
 *
 * <p>Reads take a guard like writes: detached memory goes back to the system, and reading a hole can fail.
 */
public final class SegmentAccess {
    private final int rank;
    private final Memory memory;
    private final SegmentTable table;
    private final AccessGuards guards;

    SegmentAccess(int rank, Memory memory, SegmentTable table, AccessGuards guards) {
        this.rank = rank;
        this.memory = memory;
        this.table = table;
        this.guards = guards;
    }

    /** Applies a {@link WordOp} and returns the word's previous value. {@link WordAccess} does the same faster. */
    public long word(int operation, long pointer, long value, long expected) {
        long entry = entry(pointer);
        long guard = guards.claim(entry);
        try {
            int bytes = WordOp.bytes(operation);
            return WordOp.apply(memory, operation, address(entry, pointer, bytes, bytes), value, expected);
        } finally {
            guards.release(guard);
        }
    }

    public void get(long pointer, MemorySegment into) {
        try (Pin pin = pin(pointer, into.byteSize(), 1)) {
            memory.read(pin.address(), into);
        }
    }

    public void put(long pointer, MemorySegment from) {
        try (Pin pin = pin(pointer, from.byteSize(), 1)) {
            memory.write(pin.address(), from);
        }
    }

    /** Checks a range, and keeps its memory from being reused until the pin is closed. Both ends are full fences. */
    public Pin pin(long pointer, long length, int alignment) {
        long entry = entry(pointer);
        long guard = guards.claim(entry);
        try {
            return new Pin(guards, guard, address(entry, pointer, length, alignment));
        } catch (InvalidPointerException refused) {
            guards.release(guard);
            throw refused;
        }
    }

    /**
     * Does the first half of {@link #pin}, for a caller that must not allocate. It then asks for the {@link #guardedAddress}, and
     * {@linkplain #release releases} the guard that this returns.
     */
    public long guard(long pointer) {
        return guards.claim(entry(pointer));
    }

    public long guardedAddress(long pointer, long length, int alignment) {
        return address(entry(pointer), pointer, length, alignment);
    }

    /** Unlike the closing of a pin, this is no full fence. */
    public void release(long guard) {
        guards.release(guard);
    }

    /** Returns the refusal of null or poison. */
    public static InvalidPointerException namesNothing(long pointer) {
        return refuse(
                pointer, pointer >>> 3 == 0 ? "is null" : "is made up, or came from arithmetic that left its segment");
    }

    long entry(long pointer) {
        long entry = table.find(PointerLayout.width(pointer), PointerLayout.slot(pointer));
        if (entry == 0) {
            throw notAttached(pointer);
        }
        return entry;
    }

    long address(long entry, long pointer, long length, int alignment) {
        long segmentBytes = table.liveLength(entry, PointerLayout.generation(pointer));
        long offset = PointerLayout.offset(pointer);
        if (!fits(segmentBytes, offset, length, alignment)) {
            throw explain(pointer, segmentBytes, length, alignment);
        }
        return table.base(entry) + offset;
    }

    static boolean fits(long segmentBytes, long offset, long length, int alignment) {
        return length >= 0 && length <= segmentBytes - offset && (offset & (alignment - 1)) == 0;
    }

    private InvalidPointerException explain(long pointer, long segmentBytes, long length, int alignment) {
        if (segmentBytes < 0) {
            return notAttached(pointer);
        }
        if (length < 0 || length > segmentBytes - PointerLayout.offset(pointer)) {
            return refuse(pointer, "is out of range for " + length + " bytes: its segment has " + segmentBytes);
        }
        return refuse(pointer, "is misaligned: the offset must be a multiple of " + alignment + ", without marks");
    }

    private InvalidPointerException notAttached(long pointer) {
        return PointerLayout.namesSegment(pointer)
                ? refuse(pointer, "is stale or made up: rank " + rank + " has no such segment attached")
                : namesNothing(pointer);
    }

    private static InvalidPointerException refuse(long pointer, String reason) {
        return new InvalidPointerException(PointerLayout.describe(pointer) + " " + reason);
    }

    /** A checked range of the heap's {@link Memory}. Close it exactly once. */
    public static final class Pin implements AutoCloseable {
        private final AccessGuards guards;
        private final long guard;
        private final long address;

        private Pin(AccessGuards guards, long guard, long address) {
            this.guards = guards;
            this.guard = guard;
            this.address = address;
        }

        public long address() {
            return address;
        }

        @Override
        public void close() {
            // Keeps a later read of this thread from overtaking the plain writes made under the pin.
            VarHandle.fullFence();
            guards.release(guard);
        }
    }
}
