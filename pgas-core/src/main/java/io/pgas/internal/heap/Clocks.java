package io.pgas.internal.heap;

/** The clocks of the host on which a heap is mapped, in milliseconds. */
public interface Clocks {
    /** Returns the clocks that are attached to a heap: the host's, unless a test has attached others. */
    static Clocks of(Heap heap) {
        return heap.attachment(Clocks.class, _ -> ofHost());
    }

    /** Returns the real clocks. It costs nothing until they are read. */
    static Clocks ofHost() {
        return new HostClocks();
    }

    /** Returns a random number that stands for this host from its boot to its shutdown. */
    long bootId();

    /** Returns the time since the boot. All the host's processes read the same, and setting the date does not move it. */
    long sinceBoot();

    /** Returns an upper bound of {@link #sinceBoot}, which may be a second or so too high and is quicker to read. */
    default long sinceBootAtMost() {
        return sinceBoot();
    }

    /** Returns the time since 1970, which may be stepped either way. */
    long date();
}
