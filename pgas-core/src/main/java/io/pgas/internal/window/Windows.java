package io.pgas.internal.window;

import io.pgas.Segment;
import io.pgas.Window;
import io.pgas.internal.collective.Collectives;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Makes a rank's windows. That is one all-gather of pointers, so it contacts only the ranks that every collective does. */
public final class Windows {
    final WindowHost host;

    /** Runs a collective between the two halves of a flush: the waiting and the throwing. */
    final Consumer<Runnable> flushAround;

    public Windows(WindowHost host, Consumer<Runnable> flushAround) {
        this.host = host;
        this.flushAround = flushAround;
    }

    public Window create(Collectives collectives, long bytes) {
        List<Segment> own = new ArrayList<>();
        try {
            long[] parts = collectives.createWindow(() -> {
                own.add(host.attach(bytes));
                // The lock and then the epochs' counters, in a segment that no access to the data can reach.
                own.add(host.attach(LockHandler.segmentBytes(host.size())
                        + Epochs.bytes(collectives.members().size())));
                return OpenWindow.describePart(own.getFirst(), own.getLast());
            });
            return new OpenWindow(this, collectives, collectives.retainForWindow(), parts, own);
        } catch (RuntimeException failure) {
            own.forEach(Segment::close);
            throw failure;
        }
    }
}
