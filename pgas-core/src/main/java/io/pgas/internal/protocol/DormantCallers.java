package io.pgas.internal.protocol;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connections of callers that have long been silent. Such a caller may be dead or only stopped, and if it goes on, its calls
 * find their connection as they left it. These take no link and no time. The oldest are dropped when they take too much memory.
 */
final class DormantCallers {
    /** Roughly what a connection takes besides its messages. */
    private static final int EMPTY_BYTES = 4 << 10;

    private record Kept(Inbound inbound, long bytes) {}

    private final long limit;
    private final Consumer<Inbound> close;
    private final SequencedMap<Long, Kept> byId = new LinkedHashMap<>();
    private long bytes;

    /** Hands the connections that it cannot keep to {@code close}, which must {@link #remove} them. */
    DormantCallers(long limit, Consumer<Inbound> close) {
        this.limit = limit;
        this.close = close;
    }

    void add(Inbound inbound) {
        Kept kept = new Kept(inbound, EMPTY_BYTES + inbound.stream.keptBytes());
        if (kept.bytes > limit / 2) {
            close.accept(inbound);
            return;
        }
        inbound.suspend();
        byId.put(inbound.id, kept);
        bytes += kept.bytes;
        while (bytes > limit) {
            close.accept(byId.firstEntry().getValue().inbound);
        }
    }

    @Nullable
    Inbound remove(long id) {
        Kept kept = byId.remove(id);
        if (kept == null) {
            return null;
        }
        bytes -= kept.bytes;
        return kept.inbound;
    }
}
