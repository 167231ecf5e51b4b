package io.pgas.testing;

import io.pgas.LocalCluster;
import io.pgas.internal.heap.Clocks;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A host's clocks that move only when a test moves them. */
public final class ManualClocks implements Clocks {
    private final AtomicLong bootId = new AtomicLong(1);
    private final AtomicLong sinceBoot = new AtomicLong(Duration.ofHours(5).toMillis());
    private final AtomicLong date = new AtomicLong(System.currentTimeMillis());

    /** Has a heap go by these clocks. Nothing may have asked it for its own yet. */
    public void attachTo(Heap heap) {
        if (!equals(heap.attachment(Clocks.class, _ -> this))) {
            throw new IllegalStateException("the heap has other clocks already");
        }
    }

    /** Does the same for each heap that any rank has mapped. */
    public void attachTo(LocalCluster cluster) {
        int size = cluster.rank(0).size();
        for (int pair = 0; pair < size * size; pair++) {
            Heap heap = ((Cluster) cluster.rank(pair / size)).route(pair % size).heap();
            if (heap != null) {
                attachTo(heap);
            }
        }
    }

    public void advance(long millis) {
        sinceBoot.addAndGet(millis);
        date.addAndGet(millis);
    }

    public void stepDate(long millis) {
        date.addAndGet(millis);
    }

    /** Starts the boot clock anew, as a reboot or a move to another host does. Nobody may be reading the clocks. */
    public void reboot(long downMillis) {
        bootId.incrementAndGet();
        sinceBoot.set(1000);
        date.addAndGet(downMillis);
    }

    @Override
    public long bootId() {
        return bootId.get();
    }

    @Override
    public long sinceBoot() {
        return sinceBoot.get();
    }

    @Override
    public long sinceBootAtMost() {
        return sinceBoot() + 1000;
    }

    @Override
    public long date() {
        return date.get();
    }
}
