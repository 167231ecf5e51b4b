package io.pgas.internal.heap;

import java.util.List;

/** Checks the structures that a module stores in a heap's pools. Found by {@link java.util.ServiceLoader}. */
public interface HeapCheck {
    /**
     * Returns what is damaged, or nothing. What killed processes leave behind is no damage.
     *
     * @param heap a {@linkplain PrivateMemory private view}, which may be changed freely. The core has found its header,
     *     tables and pools sound, and every other mapper counts as dead.
     */
    List<String> problems(Heap heap);
}
