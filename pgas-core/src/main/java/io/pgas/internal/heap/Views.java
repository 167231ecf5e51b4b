package io.pgas.internal.heap;

import io.pgas.internal.memory.Gate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * This process's open views of one heap. Their guards lie in blocks of their own, so that however many there are, a single access
 * finds a free slot as quickly as before.
 */
final class Views implements Gate {
    private final FormattedHeap heap;
    private final MappedMemory memory;
    private final Set<OpenView> open = new HashSet<>();
    private final Deque<Long> freeSlots = new ArrayDeque<>();
    private boolean hasBlock;
    private volatile boolean isShut;

    Views(FormattedHeap heap) {
        this.heap = heap;
        this.memory = (MappedMemory) heap.memory();
        if (!memory.addGate(this)) {
            isShut = true;
        }
    }

    synchronized OpenView open(long pointer) {
        checkOpen();
        long entry = heap.access().entry(pointer);
        long slot = freeSlot();
        // A volatile write, so it is also the fence before the entry is read.
        memory.putLongVolatile(slot, entry);
        try {
            long segmentBytes = heap.table().liveLength(entry, PointerLayout.generation(pointer));
            long length = Math.max(0, segmentBytes - PointerLayout.offset(pointer));
            OpenView view = new OpenView(this, memory, slot, heap.access().address(entry, pointer, length, 1), length);
            open.add(view);
            return view;
        } catch (RuntimeException | Error refused) {
            free(slot);
            throw refused;
        }
    }

    /** Gives back the guard of a view that has been revoked, unless that has been done. */
    synchronized void release(OpenView view, long slot) {
        if (open.remove(view) && !isShut) {
            free(slot);
        }
    }

    void checkOpen() {
        if (isShut) {
            throw new IllegalStateException("this process has closed its cluster; join again to go on");
        }
    }

    /** Leaves the guards to end with the mapping, which outlasts every {@link OpenView#borrow}. */
    @Override
    public synchronized boolean shut() {
        isShut = true;
        open.removeIf(Views::tryToRevoke);
        return open.isEmpty();
    }

    private static boolean tryToRevoke(OpenView view) {
        try {
            view.revoke();
            return true;
        } catch (IllegalStateException inUseByANativeCall) {
            return false;
        }
    }

    private long freeSlot() {
        if (freeSlots.isEmpty()) {
            // The first block may exceed the heap's limit, so that a full heap can still be viewed.
            long block = heap.guards().takeBlockForViews(!hasBlock);
            hasBlock = true;
            for (int index = 0; index < AccessGuards.SLOTS; index++) {
                freeSlots.push(AccessGuards.slot(block, index));
            }
        }
        return freeSlots.pop();
    }

    private void free(long slot) {
        heap.guards().release(slot);
        freeSlots.push(slot);
    }
}
