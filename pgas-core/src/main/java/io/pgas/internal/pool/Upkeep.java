package io.pgas.internal.pool;

import io.pgas.internal.heap.Heap;
import java.util.ServiceLoader;

/**
 * The work that a heap's structures need as time passes, such as freeing expired entries. The heap's rank does it, or a replicated
 * shard's primary, with one thread at a time. A heap has none until a structure {@linkplain Pool#requestUpkeep asks}.
 */
public interface Upkeep {
    /** That of a process without the collections. */
    Upkeep NONE = new Upkeep() {
        @Override
        public boolean isDue() {
            return false;
        }

        @Override
        public void step() {}
    };

    /** Found by {@link ServiceLoader}. */
    interface Provider {
        Upkeep create(Heap heap);
    }

    /** Returns this process's upkeep of a heap. */
    static Upkeep of(Heap heap) {
        if (Pools.of(heap).upkeepRequests() == 0) {
            return NONE;
        }
        return heap.attachment(
                Upkeep.class,
                same -> ServiceLoader.load(Provider.class, Provider.class.getClassLoader())
                        .findFirst()
                        .map(provider -> provider.create(same))
                        .orElse(NONE));
    }

    /** Tells whether a step has anything to do. It only reads a word and the clock. */
    boolean isDue();

    /** Does a few milliseconds of the work. It never blocks. */
    void step();
}
