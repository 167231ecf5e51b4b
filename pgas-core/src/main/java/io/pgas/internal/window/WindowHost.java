package io.pgas.internal.window;

import io.pgas.GlobalMemory;
import io.pgas.Segment;

/** What windows need of a running rank. */
public interface WindowHost {
    int rank();

    int size();

    Segment attach(long bytes);

    GlobalMemory memory();

    /** Runs the collective that closes a window, and may return before it has ended. */
    void closeWindow(Runnable collective);
}
