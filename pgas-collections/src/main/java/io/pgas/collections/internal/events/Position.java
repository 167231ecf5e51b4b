package io.pgas.collections.internal.events;

import io.pgas.collections.internal.shard.Form;
import io.pgas.internal.wire.Wire;

/**
 * How far a reader of an {@link EventLog} has got.
 *
 * @param number that of the next event
 * @param unrecorded how many events without room it has been told of
 */
public record Position(long number, long unrecorded) {
    static final Form<Position> FORM = new Form<>(
            (out, it) -> out.putLong(it.number).putLong(it.unrecorded),
            in -> new Position(Wire.getLong(in), Wire.getLong(in)));

    /** Reads all that is retained, after a gap. */
    static final Position UNKNOWN = new Position(-1, 0);
}
