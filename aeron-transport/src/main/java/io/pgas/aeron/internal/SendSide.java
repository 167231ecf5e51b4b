package io.pgas.aeron.internal;

import io.aeron.ExclusivePublication;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.NetworkPublication;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.ArrayListUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The sending half. It visits only the streams that have something to do, so idle links cost a busy one nothing. */
final class SendSide {
    /** The period of heartbeats on a settled stream that has fallen silent. All go out together, to share one wake-up. */
    static final long KEEP_ALIVE = TimeUnit.SECONDS.toNanos(2);

    private record Registered(NetworkPublication publication, SendSocket socket) {}

    private final Sleeper sleeper;

    /** The publications that the driver has made, and their links have yet to open. */
    private final Int2ObjectHashMap<Registered> registered = new Int2ObjectHashMap<>();

    private final Int2ObjectHashMap<OutgoingStream> streams = new Int2ObjectHashMap<>();
    private final ArrayList<OutgoingStream> queued = new ArrayList<>();
    private final ArrayList<OutgoingStream> unsettled = new ArrayList<>();
    private long nextKeepAlive = System.nanoTime() + KEEP_ALIVE;
    private long nextProbe;
    private boolean stalled;

    SendSide(Sleeper sleeper) {
        this.sleeper = sleeper;
    }

    void install(MediaDriver.Context context) {
        context.sendChannelEndpointSupplier(
                (channel, status, driver) -> new SendSocket(channel, status, driver, this, sleeper));
    }

    void add(NetworkPublication publication, SendSocket socket) {
        registered.put(publication.sessionId(), new Registered(publication, socket));
    }

    void remove(NetworkPublication publication) {
        registered.remove(publication.sessionId());
        OutgoingStream stream = streams.remove(publication.sessionId());
        queued.remove(stream);
        unsettled.remove(stream);
    }

    /** Starts sending a publication, unless the driver has dropped it. */
    @Nullable
    OutgoingStream open(ExclusivePublication added, PathMtu path, Transport.Supervisor supervisor) {
        Registered found = registered.remove(added.sessionId());
        if (found == null) {
            return null;
        }
        int mtu = added.maxPayloadLength() + Sizing.FRAME_HEADER;
        OutgoingStream stream = new OutgoingStream(
                found.publication, found.socket, added.termBufferLength(), mtu, path, supervisor, System.nanoTime());
        streams.put(added.sessionId(), stream);
        watch(stream);
        return stream;
    }

    void onOffered(OutgoingStream stream, long position) {
        stream.onOffered(position);
        if (!stream.queued) {
            stream.queued = true;
            queued.add(stream);
        }
    }

    /** Sends the frames offered since the last call, and returns the number of streams that moved. */
    int transmit() {
        int count = queued.size();
        if (count == 0) {
            return 0;
        }
        long now = System.nanoTime();
        int moved = 0;
        for (int index = 0; index < count; index++) {
            OutgoingStream stream = queued.get(index);
            stream.queued = false;
            moved += flush(stream, now) ? 1 : 0;
        }
        queued.clear();
        return moved;
    }

    boolean flush(OutgoingStream stream, long now) {
        boolean moved = stream.flush(now);
        stalled |= stream.awaitsFeedback(now);
        watch(stream);
        sleeper.dueBy(stream.needsReplacing() ? now : stream.nextProbe());
        return moved;
    }

    /** Returns whether a stream has just run into its window or asked for an echo, so that an answer is likely on its way. */
    boolean stalled() {
        return stalled;
    }

    /** Resumes the streams that were held up and probes those that are due; returns the number that moved. */
    int attend(long now) {
        if (now - nextKeepAlive >= 0) {
            nextKeepAlive = now + KEEP_ALIVE;
            for (OutgoingStream stream : streams.values()) {
                stream.keepAlive(now);
                watch(stream);
            }
        }
        int moved = 0;
        stalled = false;
        nextProbe = now + Sleeper.LONGEST_SLEEP;
        for (int index = unsettled.size() - 1; index >= 0; index--) {
            OutgoingStream stream = unsettled.get(index);
            if (stream.settled()) {
                stream.watched = false;
                ArrayListUtil.fastUnorderedRemove(unsettled, index);
                continue;
            }
            if (stream.hasUnsent() && stream.socket().failure() == null && stream.flush(now)) {
                moved++;
            }
            if (stream.isProbeDue(now)) {
                stream.probe(now);
            }
            stalled |= stream.awaitsFeedback(now);
            if (stream.nextProbe() - nextProbe < 0) {
                nextProbe = stream.nextProbe();
            }
        }
        return moved;
    }

    /** Returns when {@link #attend} is next due, as of its last call. */
    long nextProbe() {
        return nextProbe;
    }

    /** Returns how far beyond the reported position the stream may be sent. */
    int onStatusMessage(StatusMessageFlyweight message) {
        OutgoingStream stream = streams.get(message.sessionId());
        int window = message.receiverWindowLength();
        if (stream == null) {
            return window;
        }
        if ((message.flags() & StatusMessageFlyweight.SEND_SETUP_FLAG) != 0) {
            long now = System.nanoTime();
            stream.onSetupWanted(now);
            watch(stream);
            if (stream.cannotBeRejoined()) {
                sleeper.dueBy(now);
            }
        } else if ((message.flags() & StatusMessageFlyweight.END_OF_STREAM_FLAG) == 0) {
            return stream.onReport(
                    message.consumptionTermId(), message.consumptionTermOffset(), window, System.nanoTime());
        }
        return window;
    }

    /** Cleans a little at a time, where a link that had run out of room would stall for half a term's cleaning. */
    void reclaim(int sessionId) {
        OutgoingStream stream = streams.get(sessionId);
        if (stream != null) {
            stream.reclaim();
        }
    }

    void onNak(NakFlyweight message, InetSocketAddress source) {
        OutgoingStream stream = streams.get(message.sessionId());
        if (stream != null && stream.supervisor.mayResendTo(source)) {
            long now = System.nanoTime();
            if (stream.onNak(message.termId(), message.termOffset(), message.length(), now)) {
                sleeper.dueBy(now);
            }
        }
    }

    void onEcho(int sessionId, long time) {
        OutgoingStream stream = streams.get(sessionId);
        if (stream != null) {
            stream.roundTrips.onEcho(time, System.nanoTime());
        }
    }

    void onRejected(int sessionId, Rejection reason, long stamp) {
        OutgoingStream stream = streams.get(sessionId);
        if (stream != null) {
            stream.supervisor.onRejected(reason, stamp);
        }
    }

    private void watch(OutgoingStream stream) {
        if (!stream.watched) {
            stream.watched = true;
            unsettled.add(stream);
        }
    }
}
