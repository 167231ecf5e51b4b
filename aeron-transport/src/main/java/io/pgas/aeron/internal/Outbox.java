package io.pgas.aeron.internal;

import io.aeron.driver.MediaDriver;
import io.aeron.driver.NetworkPublication;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import io.pgas.internal.transport.Rejection;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.ArrayListUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The sending half. It visits only the streams that have something to do, so idle links cost a busy one nothing. */
final class Outbox {
    /** The period of heartbeats on a settled stream that has fallen silent. All go out together, to share one wake-up. */
    static final long KEEP_ALIVE = TimeUnit.SECONDS.toNanos(2);

    private final Sleeper sleeper;
    private final int termLength;
    private final Int2ObjectHashMap<Outlet> outlets = new Int2ObjectHashMap<>();
    private final ArrayList<Outlet> queued = new ArrayList<>();
    private final ArrayList<Outlet> unsettled = new ArrayList<>();
    private long nextKeepAlive = System.nanoTime() + KEEP_ALIVE;
    private long nextProbe;
    private boolean stalled;

    Outbox(Sleeper sleeper, int termLength) {
        this.termLength = termLength;
        this.sleeper = sleeper;
    }

    void install(MediaDriver.Context context) {
        context.sendChannelEndpointSupplier(
                (channel, status, driver) -> new SendSocket(channel, status, driver, this, sleeper));
    }

    void add(NetworkPublication publication, SendSocket socket) {
        Outlet outlet = new Outlet(publication, socket, System.nanoTime());
        outlets.put(publication.sessionId(), outlet);
        watch(outlet);
    }

    void remove(NetworkPublication publication) {
        Outlet outlet = outlets.remove(publication.sessionId());
        queued.remove(outlet);
        unsettled.remove(outlet);
    }

    @Nullable
    Outlet outlet(int sessionId) {
        return outlets.get(sessionId);
    }

    void onOffered(Outlet outlet, long position) {
        outlet.onOffered(position);
        if (!outlet.queued) {
            outlet.queued = true;
            queued.add(outlet);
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
            Outlet outlet = queued.get(index);
            outlet.queued = false;
            moved += flush(outlet, now) ? 1 : 0;
        }
        queued.clear();
        return moved;
    }

    boolean flush(Outlet outlet, long now) {
        boolean moved = outlet.flush(now);
        stalled |= outlet.justStalled();
        watch(outlet);
        sleeper.dueBy(outlet.nextProbe());
        return moved;
    }

    /** Returns whether a stream has just run into its window, so that a status message is likely on its way. */
    boolean stalled() {
        return stalled;
    }

    /** Resumes the streams that were held up and probes those that are due; returns the number that moved. */
    int attend(long now) {
        if (now - nextKeepAlive >= 0) {
            nextKeepAlive = now + KEEP_ALIVE;
            for (Outlet outlet : outlets.values()) {
                outlet.keepAlive(now);
                watch(outlet);
            }
        }
        int moved = 0;
        stalled = false;
        nextProbe = now + Sleeper.LONGEST_SLEEP;
        for (int index = unsettled.size() - 1; index >= 0; index--) {
            Outlet outlet = unsettled.get(index);
            if (outlet.settled()) {
                outlet.watched = false;
                ArrayListUtil.fastUnorderedRemove(unsettled, index);
                continue;
            }
            if (outlet.hasUnsent() && outlet.socket().failure() == null && outlet.flush(now)) {
                moved++;
            }
            if (now - outlet.nextProbe() >= 0) {
                outlet.probe(now);
            }
            stalled |= outlet.justStalled();
            if (outlet.nextProbe() - nextProbe < 0) {
                nextProbe = outlet.nextProbe();
            }
        }
        return moved;
    }

    /** Returns when {@link #attend} is next due, as of its last call. */
    long nextProbe() {
        return nextProbe;
    }

    void onStatusMessage(StatusMessageFlyweight message) {
        Outlet outlet = outlets.get(message.sessionId());
        if (outlet == null) {
            return;
        }
        if ((message.flags() & StatusMessageFlyweight.SEND_SETUP_FLAG) != 0) {
            outlet.onSetupWanted(System.nanoTime());
            watch(outlet);
        } else if ((message.flags() & StatusMessageFlyweight.END_OF_STREAM_FLAG) == 0) {
            outlet.onReport(position(message.consumptionTermId(), message.consumptionTermOffset()), System.nanoTime());
        }
    }

    /** Returns whether the gap may be sent again. */
    boolean onNak(NakFlyweight message, InetSocketAddress source) {
        Outlet outlet = outlets.get(message.sessionId());
        if (outlet == null || !outlet.supervisor.mayResendTo(source)) {
            return false;
        }
        long now = System.nanoTime();
        if (outlet.onNak(position(message.termId(), message.termOffset()), message.length(), now)) {
            sleeper.dueBy(now);
        }
        return true;
    }

    void onRejected(int sessionId, Rejection reason, long stamp) {
        Outlet outlet = outlets.get(sessionId);
        if (outlet != null) {
            outlet.supervisor.onRejected(reason, stamp);
        }
    }

    /** Every stream starts at term 0. */
    private long position(int termId, int termOffset) {
        return (long) termId * termLength + termOffset;
    }

    private void watch(Outlet outlet) {
        if (!outlet.watched) {
            outlet.watched = true;
            unsettled.add(outlet);
        }
    }
}
