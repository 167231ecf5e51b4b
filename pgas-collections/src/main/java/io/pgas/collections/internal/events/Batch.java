package io.pgas.collections.internal.events;

import io.pgas.collections.internal.shard.Form;
import io.pgas.collections.internal.shard.Output;
import io.pgas.internal.wire.Wire;
import java.util.List;

/**
 * What one read of an {@link EventLog} gives.
 *
 * @param missed how many events before these the reader will never get
 * @param missedAfter how many after these
 * @param awaited what to {@linkplain EventLog#watch watch} before the next read, or {@link #NO_WAIT}
 */
public record Batch(long missed, List<byte[]> events, long missedAfter, Position next, long awaited) {
    public static final long NO_WAIT = -1;

    /** A change's event holds a key and a value, so it may be longer than either. */
    private static final Form<List<byte[]>> EVENTS =
            new Form<byte[]>(Output::putBytes, Wire::getBytes).list(Integer.MAX_VALUE);

    static final Form<Batch> FORM = new Form<>(
            (out, it) -> out.putLong(it.missed)
                    .put(EVENTS, it.events)
                    .putLong(it.missedAfter)
                    .put(Position.FORM, it.next)
                    .putLong(it.awaited),
            in -> new Batch(
                    Wire.getLong(in), EVENTS.read(in), Wire.getLong(in), Position.FORM.read(in), Wire.getLong(in)));
}
