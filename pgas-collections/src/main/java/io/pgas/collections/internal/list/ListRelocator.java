package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Node;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Bookmark;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;
import java.util.stream.IntStream;

/**
 * Moves the nodes of one rank's share of a list, and drops its pages of free slots. Links name slots, so no other rank takes part
 * in a move: see {@link SlotTable}.
 *
 * <p><b>Correctness of dropping.</b> It takes the whole stack of freed slots, which makes them its own. It pushes back those of
 * pages that it does not own whole, and closes the other pages. Once the operations that were under way have ended, nobody can
 * be reading those, and it frees them. Their entries keep a generation, so no pointer is given out twice. It also waits so
 * before it begins, which means that no other dropper is at work. Nobody waits for it: while it holds the stack, or if it dies
 * with it, the others use new slots, and a sweep recovers the old.
 */
final class ListRelocator implements Relocator {
    /** The stack of freed slots can only be taken whole, so where steps must be short a larger table keeps its pages. */
    private static final int MOST_PACED_SLOTS = 1 << 17;

    private final Memory memory;
    private final SlotTable slots;
    private final SlotPages pages;
    private final long removedLast;

    ListRelocator(Pool pool, int rank) {
        this.memory = pool.memory();
        this.slots = new SlotTable(memory, pool.root(), rank);
        this.pages = slots.pages();
        this.removedLast = pool.root() + ListRoot.REMOVED_LAST;
    }

    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        // A removed last node stays linked until another follows it, but needs no element.
        long node = memory.getLongVolatile(removedLast);
        long address = node == 0 ? 0 : slots.protect(guard, node);
        if (address != 0 && !Node.isEmpty(memory, address)) {
            slots.tryMove(guard, evacuation, node, address);
        }
        if (mayTakeStack(evacuation) && hasPagesToDrop() && evacuation.awaitOperations()) {
            closeFreePages();
            if (evacuation.awaitOperations()) {
                fullPages().filter(pages::isClosed).forEach(number -> pages.drop(guard, number));
            }
        }
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        Bookmark mark = evacuation.bookmark(removedLast);
        for (int used = slots.used(); mark.place < used && evacuation.mayContinue(); mark.place++) {
            long node = slots.pointerAt((int) mark.place);
            long address = slots.protect(guard, node);
            if (address != 0 && evacuation.contains(address)) {
                slots.tryMove(guard, evacuation, node, address);
            }
        }
    }

    private boolean mayTakeStack(Evacuation evacuation) {
        return !evacuation.isPaced()
                || fullPages().filter(pages::isPresent).count() <= MOST_PACED_SLOTS / SlotPages.SLOTS;
    }

    /** Tells whether a page is closed, or a quarter of the pages hold no node. A page that is in use shows that at once. */
    private boolean hasPagesToDrop() {
        int present = 0;
        int free = 0;
        for (int number : fullPages().toArray()) {
            if (pages.isClosed(number)) {
                return true;
            } else if (pages.isPresent(number)) {
                present++;
                free += isFree(number) ? 1 : 0;
            } else {
                pages.hintIfDropped(number);
            }
        }
        return free > 0 && 4 * free >= present;
    }

    private boolean isFree(int number) {
        return IntStream.range(number * SlotPages.SLOTS, (number + 1) * SlotPages.SLOTS)
                .allMatch(slot -> ListRoot.nextGeneration(slots.word(slot)) != 0);
    }

    private void closeFreePages() {
        int top = slots.takeFreed();
        int used = slots.used();
        int[] owned = new int[used / SlotPages.SLOTS + 1];
        for (int slot = top; slot != ListRoot.NO_SLOT; slot = ListRoot.below(slots.word(slot))) {
            Damage.require(
                    slot >= 0 && slot < used && owned[slot / SlotPages.SLOTS]++ < SlotPages.SLOTS,
                    "a list's stack of free slots leads back into itself");
        }
        // The first page stays, since a block of its own stands in for its first slots.
        owned[0] = 0;
        for (int slot = top; slot != ListRoot.NO_SLOT; ) {
            long word = slots.word(slot);
            if (owned[slot / SlotPages.SLOTS] < SlotPages.SLOTS) {
                // The generation that was due has been on the stack, where none must come twice.
                slots.push(slot, ListRoot.generation(word) + 1);
            }
            slot = ListRoot.below(word);
        }
        IntStream.range(0, owned.length)
                .filter(number -> owned[number] == SlotPages.SLOTS)
                .forEach(pages::close);
    }

    /** Returns the numbers of the pages, after the first, all of whose slots have been used. */
    private IntStream fullPages() {
        return IntStream.range(1, slots.used() / SlotPages.SLOTS);
    }
}
