package io.pgas.internal.heap;

import io.pgas.MemoryView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A range of a mapped heap under an {@linkplain AccessGuards access guard} that lasts until it is closed.
 *
 * <p>The range has an arena of its own, and closing an arena returns only when no thread can touch its memory any more. That comes
 * before the guard's release, so no access reaches memory that has been reused. It also comes before the heap is sealed or unmapped,
 * because {@link Views} is one of the heap's gates. If the process dies, its guard is ignored like any other of a dead mapper.
 */
public final class OpenView implements MemoryView {
    private final Views views;
    private final MappedMemory memory;
    private final long guard;
    private final long address;
    private final Arena arena = Arena.ofShared();
    private final MemorySegment segment;

    @SuppressWarnings("restricted")
    OpenView(Views views, MappedMemory memory, long guard, long address, long length) {
        this.views = views;
        this.memory = memory;
        this.guard = guard;
        this.address = address;
        this.segment = memory.mapping().asSlice(address, length).reinterpret(arena, null);
    }

    /** Opens a view from a pointer into {@code heap} to the end of its segment. */
    public static OpenView of(FormattedHeap heap, long pointer) {
        return heap.attachment(Views.class, _ -> new Views(heap)).open(pointer);
    }

    @Override
    public MemorySegment segment() {
        return segment;
    }

    /**
     * Runs code that uses the segment's raw address, which stays valid even if the heap closes meanwhile. The caller must not close
     * this view until then.
     *
     * @throws IllegalStateException if the heap has closed, before or during the call
     */
    public <R extends @Nullable Object> R borrow(Function<MemorySegment, R> action) {
        R result = memory.borrow(address, segment.byteSize(), action);
        views.checkOpen();
        return result;
    }

    @Override
    public void close() {
        revoke();
        VarHandle.fullFence();
        views.release(this, guard);
    }

    @Override
    public String toString() {
        return "MemoryView[" + segment.byteSize() + " bytes]";
    }

    /** Makes every access throw, and keeps the guard. */
    synchronized void revoke() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
