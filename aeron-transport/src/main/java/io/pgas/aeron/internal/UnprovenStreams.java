package io.pgas.aeron.internal;

import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.agrona.collections.IntHashSet;

/**
 * Bounds what strangers can make the driver allocate. Aeron gives a log to anybody who sends a setup frame, so only a few streams
 * at a time may have one without having delivered a frame that the layer above vouches for. The others' senders try again.
 */
final class UnprovenStreams {
    private static final int MOST_UNPROVEN = 32;

    /** The driver remembers for a second each unknown stream that it asks for a setup frame. */
    private static final int MOST_SETUP_REQUESTS_PER_SECOND = 2048;

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final IntHashSet beingSetUp = new IntHashSet();
    private int unprovenLogs;
    private long secondStart = System.nanoTime();
    private int setupRequests;

    /** Decides whether the driver may see a setup frame. */
    boolean admit(int sessionId, boolean trusted) {
        if (trusted || beingSetUp.size() + unprovenLogs < MOST_UNPROVEN) {
            beingSetUp.add(sessionId);
        }
        return beingSetUp.contains(sessionId);
    }

    /** Decides whether the driver may ask the sender of an unknown stream to set it up. */
    boolean mayRequestSetup(long now) {
        if (now - secondStart > SECOND) {
            secondStart = now;
            setupRequests = 0;
        }
        return setupRequests++ < MOST_SETUP_REQUESTS_PER_SECOND;
    }

    void onLog(int sessionId) {
        beingSetUp.remove(sessionId);
        unprovenLogs++;
    }

    /** Stops counting a log, because its stream is proven or it has been freed. */
    void release() {
        assert unprovenLogs > 0;
        unprovenLogs--;
    }

    /** Hands over the streams that were admitted and got no log, once the driver has had its turn. */
    void drainFailed(IntConsumer failed) {
        if (!beingSetUp.isEmpty()) {
            beingSetUp.forEachInt(failed);
            beingSetUp.clear();
        }
    }
}
