package io.pgas.stress.jcstress;

import static io.pgas.stress.jcstress.Stage.AT_FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST;
import static io.pgas.stress.jcstress.Stage.FIRST_HOME;
import static io.pgas.stress.jcstress.Stage.FIRST_RANK;
import static io.pgas.stress.jcstress.Stage.SECOND_RANK;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.samples.LockFreeStack;
import java.util.function.UnaryOperator;

/**
 * A stack that holds 7, and two pops that make the rare case common: one dwells on the node while the other has it collected. Each
 * returns the value, or 0 if the other got it.
 */
final class OneNode {
    private static final long PROVOKES_COLLECTION = 132 << 10;
    private static final int MOST_READS = 200;

    private final GlobalPtr top = AT_FIRST_HOME.take();
    private volatile boolean collected;

    OneNode() {
        new LockFreeStack(FIRST_HOME, top).push(7);
    }

    /** Pops as the first rank, which finds the node by {@code readTop}. Returns -1 if the node is detached meanwhile. */
    long popSlowly(UnaryOperator<GlobalPtr> readTop) {
        GlobalPtr node = readTop.apply(top);
        if (node.isNull()) {
            return 0;
        }
        try {
            long[] words = new long[2];
            for (int reads = 0; reads < MOST_READS && !collected; reads++) {
                FIRST.get(node, words);
            }
            FIRST.get(node, words);
            if (!FIRST.compareAndSetLong(top, node.bits(), words[0])) {
                return 0;
            }
            FIRST_RANK.retire(node);
            return words[1];
        } catch (InvalidPointerException detached) {
            return -1;
        }
    }

    long popAndCollect() {
        long value = new LockFreeStack(SECOND_RANK, top).pop().orElse(0);
        // Closing a guard does not wait for the owner.
        SECOND_RANK.memory().flush();
        FIRST_HOME.attach(PROVOKES_COLLECTION).close();
        collected = true;
        return value;
    }
}
