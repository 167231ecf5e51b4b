package io.pgas.collections.internal.events;

import static io.pgas.collections.internal.events.EventRing.block;
import static io.pgas.collections.internal.events.EventRing.state;

import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.Bookmark;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.ReachedBlocks;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;
import java.util.function.LongConsumer;

/** Traces, checks and moves the blocks of an {@link EventLog}. A copy takes a block's place by one compare-and-swap of its slot. */
public final class EventBlocks implements Tracer, Relocator {
    private final EventRing ring;

    /** The log's words are {@code offset} bytes into the pool's root. */
    public EventBlocks(Pool pool, int offset) {
        this.ring = new EventRing(pool.memory(), pool.root() + offset);
    }

    @Override
    public void trace(Guard guard, LongConsumer reached) {
        forEachPage(page -> {
            reached.accept(page);
            for (long slot = page; slot < page + ring.pageBytes(); slot += Long.BYTES) {
                long block = block(ring.read(slot));
                if (block != 0) {
                    reached.accept(block);
                }
            }
        });
    }

    @Override
    public void check(Guard guard, ReachedBlocks reached) {
        forEachPage(page -> reached.add(page, ring.pageBytes()));
        long tail = ring.next();
        long head = ring.read(ring.head());
        Damage.require(head >= 0 && head <= tail && tail - head <= ring.slots() + 1, "its log's ends do not fit");
        long end = -1;
        for (long number = Math.max(0, tail - ring.slots()); number < tail; number++) {
            long word = ring.word(number);
            long block = block(word);
            Damage.require(
                    ring.isOf(word, number) && (block == 0 ? end < 0 && number < tail - 1 : number >= head),
                    "its log has lost an event");
            if (block != 0) {
                Damage.require(!reached.contains(block), "two events have one block");
                reached.add(block, EventRing.BYTES + (long) ring.length(block));
                Damage.require(end < 0 || ring.start(block) == end, "its events are out of order");
                end = ring.end(block);
            }
        }
        for (long number = tail; number < ring.slots(); number++) {
            Damage.require(ring.word(number) == 0, "its log has an event beyond its end");
        }
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        Bookmark bookmark = evacuation.bookmark(ring.root());
        long head = ring.read(ring.head());
        long tail = bookmark.isAtEnd ? 0 : ring.next();
        for (long number = Math.max(head, Math.max(bookmark.place, tail - ring.slots())); number < tail; number++) {
            if (!evacuation.mayContinue()) {
                bookmark.place = number;
                return;
            }
            long word = ring.protect(guard, number);
            if (word != 0 && evacuation.contains(block(word))) {
                move(guard, evacuation, number, word);
            }
        }
        bookmark.isAtEnd = true;
    }

    private void move(Guard guard, Evacuation evacuation, long number, long word) {
        byte[] bytes = new byte[EventRing.BYTES + ring.length(block(word))];
        long copy = evacuation.allocate(bytes.length);
        if (copy == 0) {
            return;
        }
        ring.memory().read(block(word), bytes, 0, bytes.length);
        ring.memory().write(copy, bytes, 0, bytes.length);
        if (ring.swap(number, word, ring.wordOf(number, state(word), copy))) {
            guard.retire(block(word));
        } else {
            guard.free(copy);
        }
    }

    private void forEachPage(LongConsumer action) {
        for (int index = 0; index < EventRing.PAGES; index++) {
            long page = ring.read(ring.pagePointer(index));
            if (page != 0) {
                action.accept(page);
            }
        }
    }
}
