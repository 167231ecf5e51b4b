package io.pgas.aeron.internal;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.exceptions.AeronException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to give a link longer terms. A stream's terms are fixed, so that takes a new stream. The old one carries the traffic
 * until the new one has connected, and goes on doing so if either end has no room.
 */
final class TermGrowth {
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(3);

    private final long deadline;
    private long registration = Aeron.NULL_VALUE;
    private @Nullable FrameWriter successor;

    TermGrowth(Aeron client, String channel, long now) {
        deadline = now + PATIENCE;
        try {
            registration = client.asyncAddExclusivePublication(channel, EmbeddedDriver.STREAM_ID);
        } catch (AeronException _) {
            // The attempt is over.
        }
    }

    /** Returns the new stream once it has connected, unless it is no longer wanted. */
    @Nullable
    FrameWriter advance(
            Aeron client, Function<ExclusivePublication, @Nullable FrameWriter> open, boolean wanted, long now) {
        if (registration != Aeron.NULL_VALUE) {
            try {
                ExclusivePublication added = client.getExclusivePublication(registration);
                if (added == null) {
                    return null;
                }
                successor = open.apply(added);
            } catch (AeronException _) {
                // The attempt is over.
            }
            registration = Aeron.NULL_VALUE;
        }
        FrameWriter stream = successor;
        if (stream != null && wanted && stream.publication.isConnected()) {
            successor = null;
            return stream;
        }
        if (stream != null && (!wanted || now - deadline >= 0)) {
            stream.publication.revoke();
            successor = null;
        }
        return null;
    }

    boolean isOver() {
        return registration == Aeron.NULL_VALUE && successor == null;
    }
}
