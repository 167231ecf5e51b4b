package io.pgas.collections.internal.backup;

import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import java.util.List;

/** Takes what a {@link DumpStream} holds: for each structure a {@link #begin}, its batches of items, and an {@link #end}. */
interface DumpSink {
    void begin(Descriptor structure);

    /** Takes at least one item of the shard on that rank, and no more than one trip carries. */
    void items(int rank, List<Item> batch);

    /** Ends a structure. One that was destroyed while it was being dumped is not {@code kept}, and is to be passed over. */
    void end(boolean kept);
}
