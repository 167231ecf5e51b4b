package io.pgas.collections.internal.format1;

import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.queue.QueueContents;
import io.pgas.internal.memory.Damage;
import java.util.function.Consumer;

/**
 * Reads a queue of format 1: the chain at 512 of its root, which holds elements that were given back, and then that at 0.
 *
 * <pre>
 * chain   0  the sentinel     16  removals     24  a recent count of removals     128  the last node or the one before it, or 0
 *
 * removals   count:63 | 0, or while a node is being removed:  its address:47 | the low bits of the count before it:16 | 1
 * </pre>
 *
 * The last {@link OldNode}'s order counts the appends, from 2^62 in the chain at 512.
 */
final class OldQueue {
    private static final int GIVEN_BACK = 512;
    private static final int REMOVALS = 16;
    private static final int RECENT_COUNT = 24;
    private static final int TAIL = 128;

    private OldQueue() {}

    static void read(OldPart part, Consumer<Item> sink) {
        OldPools.Blocks taken = part.pools().noBlocks(part.token());
        readChain(part, GIVEN_BACK, 1L << 62, taken, sink);
        readChain(part, 0, 0, taken, sink);
    }

    private static void readChain(
            OldPart part, int chain, long firstOrder, OldPools.Blocks taken, Consumer<Item> sink) {
        long removals = part.rootWord(chain + REMOVALS);
        long victim = (removals & 1) == 0 ? 0 : removals >>> 17;
        long recent = part.rootWord(chain + RECENT_COUNT);
        long removed = victim == 0 ? removals >>> 1 : recent + (((removals >>> 1) - recent) & 0xFFFF) + 1;
        long elements = 0;
        long before = 0;
        OldNode node = OldNode.sentinel(part, chain);
        while (node.successor() != 0) {
            OldNode next = OldNode.at(part.pools(), taken, node.successor());
            Damage.require(next.order() > node.order(), "a queue's link leads backwards");
            byte[] element = next.take(part.pools(), taken);
            if (!next.isRemoved() && next.address() != victim) {
                sink.accept(QueueContents.element(element));
                elements++;
            }
            before = node.address();
            node = next;
        }
        long tail = part.rootWord(chain + TAIL);
        Damage.require(tail == node.address() || tail == before, "its links do not lead to its tail");
        Damage.require(
                elements == Math.max(0, node.order() - firstOrder) - removed, "its counts do not fit its elements");
    }
}
