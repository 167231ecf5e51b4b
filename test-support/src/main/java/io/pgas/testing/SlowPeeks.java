package io.pgas.testing;

import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.internal.pool.Pools;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;

/** Opens a real pool for a reader without a guard that dawdles before each copy, so that writers reuse the block meanwhile. */
public final class SlowPeeks {
    private SlowPeeks() {}

    /** Returns a second handle on a pool. One that {@code missesReuse} is a negative control, whose version never rises. */
    @SuppressWarnings("ThreadPriorityCheck") // It spins for a set time, and only offers its core meanwhile.
    public static Pool open(Heap heap, Pool pool, Duration pause, boolean missesReuse) {
        Memory real = heap.memory();
        Memory slow = (Memory) Proxy.newProxyInstance(
                Memory.class.getClassLoader(), new Class<?>[] {Memory.class}, (_, method, arguments) -> {
                    if (method.getName().equals("peek")) {
                        for (long start = System.nanoTime(); System.nanoTime() - start < pause.toNanos(); ) {
                            Thread.yield();
                        }
                    } else if (missesReuse && arguments != null && arguments[0].equals(pool.versionAddress())) {
                        return 0L;
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException thrown) {
                        throw thrown.getCause();
                    }
                });
        return new Pools(slow, heap.poolZone(), PoolGeometry.STANDARD).open(pool.token(), pool.kind());
    }
}
