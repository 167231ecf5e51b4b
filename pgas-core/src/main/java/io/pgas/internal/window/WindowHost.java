package io.pgas.internal.window;

import io.pgas.GlobalMemory;
import io.pgas.Segment;
import io.pgas.internal.collective.Collectives;

/** What windows need of a running rank. */
public interface WindowHost {
    int rank();

    int size();

    Segment attach(long bytes);

    GlobalMemory memory();

    /** Runs the collective that closes one of a group's windows, and may return before it has ended. */
    void closeWindow(Collectives group, Runnable collective);
}
