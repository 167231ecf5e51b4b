package io.pgas.stress.docs;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.samples.LockFreeStack;
import java.util.concurrent.atomic.AtomicLong;

/** The jcstress example of the docs without its annotations. */
public class PushThenPop {
    static final LocalCluster CLUSTER = LocalCluster.start(2, RouteKind.valueOf(System.getProperty("route")));
    static final int CELLS = 1 << 16;
    static final GlobalPtr RING = CLUSTER.rank(0).attach(8L * CELLS).pointer();
    static final AtomicLong TAKEN = new AtomicLong();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(CLUSTER::close));
    }

    // Each state leaves its stack empty, so its cell can be used again.
    final GlobalPtr top = RING.plus(8 * (TAKEN.getAndIncrement() % CELLS));

    public void first(JJ_Result result) {
        result.r1 = pushThenPop(0, 1);
    }

    public void second(JJ_Result result) {
        result.r2 = pushThenPop(1, 2);
    }

    long pushThenPop(int rank, long value) {
        LockFreeStack stack = new LockFreeStack(CLUSTER.rank(rank), top);
        stack.push(value);
        return stack.pop().orElse(0);
    }
}
