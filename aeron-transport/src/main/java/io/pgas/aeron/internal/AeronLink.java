package io.pgas.aeron.internal;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.exceptions.AeronException;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A link: an exclusive publication, which the progress thread adds, replaces when it leads nowhere, and removes. */
final class AeronLink implements Transport.GatheringLink, Transport.Supervisor {
    static final long RETRY_DELAY = TimeUnit.MILLISECONDS.toNanos(250);

    /** A peer that has no room says so several times within this period. */
    private static final long SHORTAGE_MEMORY = TimeUnit.SECONDS.toNanos(2);

    private static final int GROWTH_FACTOR = 8;

    private final UdpEndpoint endpoint;
    private final HostLookup lookup;
    private final SendSide sendSide;
    private final int termLength;
    private final DriverErrors errors;
    private final LastRejection lastRejection;
    private final PathMtu path;
    private long stamp;
    private Transport.Supervisor supervisor = (_, _) -> {};
    private long peerFullUntil = System.nanoTime();
    private @Nullable InetAddress address;
    private long registration = Aeron.NULL_VALUE;
    private @Nullable FrameWriter writer;
    private @Nullable TermGrowth growth;
    private boolean mayGrow;
    private int maxFrameLength;
    private String addFailure = "";
    private long nextAdd = System.nanoTime();
    private long silentSince;
    private boolean silent;
    private boolean closed;

    AeronLink(
            UdpEndpoint endpoint,
            HostLookup lookup,
            SendSide sendSide,
            Sizing sizing,
            DriverErrors errors,
            LastRejection lastRejection) {
        this.lastRejection = lastRejection;
        this.errors = errors;
        this.endpoint = endpoint;
        this.lookup = lookup;
        this.sendSide = sendSide;
        termLength = sizing.termLength();
        path = new PathMtu(sizing.mtu(endpoint.isLoopback()));
        use(null);
    }

    @Override
    public int maxFrameLength() {
        return maxFrameLength;
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length) {
        return write(bytes, offset, length, null);
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
        return write(bytes, offset, length, rest);
    }

    @Override
    public boolean hasRoom(int length) {
        return !closed && writer != null && writer.hasRoom(length);
    }

    @Override
    public int longPathBytes() {
        int term = writer == null ? 0 : writer.publication.termBufferLength();
        return term > termLength ? term / 2 : 0;
    }

    @Override
    public String trouble() {
        if (closed) {
            return "the link to " + endpoint + " is closed";
        }
        if (peerFullUntil - System.nanoTime() > 0 && !isRefused()) {
            return Rejection.NO_ROOM.describe(endpoint.toString());
        }
        if (connected()) {
            // The answers need a log too.
            return errors.shortage();
        }
        String lookupTrouble = lookup.trouble();
        if (!lookupTrouble.isEmpty()) {
            return lookupTrouble;
        }
        if (writer == null) {
            return "the link to " + endpoint + (addFailure.isEmpty() ? " is opening" : " cannot open: " + addFailure);
        }
        if (writer.stream.socket().refused()) {
            return "nothing listens on UDP " + endpoint + "; start the rank there, or correct the address";
        }
        IOException failure = writer.stream.socket().failure();
        return failure == null
                ? "no answer from UDP " + endpoint + "; check that it runs, and that UDP passes both ways"
                : "cannot send to UDP " + endpoint + " (" + failure.getMessage()
                        + "); check the address and the routes";
    }

    @Override
    public @Nullable InetSocketAddress peer() {
        return connected() ? new InetSocketAddress(address, endpoint.port()) : null;
    }

    @Override
    public void stamp(long newStamp) {
        stamp = newStamp;
    }

    @Override
    public void supervise(Transport.Supervisor newSupervisor) {
        supervisor = newSupervisor;
    }

    @Override
    public void onRejected(Rejection reason, long rejected) {
        lastRejection.onRejectedBy(endpoint, reason);
        if (reason == Rejection.NO_ROOM) {
            peerFullUntil = System.nanoTime() + SHORTAGE_MEMORY;
        } else {
            supervisor.onRejected(reason, rejected);
        }
    }

    @Override
    public boolean mayResendTo(InetSocketAddress asker) {
        return supervisor.mayResendTo(asker);
    }

    @Override
    public boolean isRefused() {
        return writer != null && writer.stream.socket().refused();
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Returns whether the link is closed and holds nothing. */
    boolean finished() {
        return closed && writer == null && growth == null && registration == Aeron.NULL_VALUE;
    }

    /** Forgets the publication, whose memory is about to be unmapped. */
    void abandon() {
        closed = true;
        writer = null;
        growth = null;
    }

    /** Takes the next step in the link's life, on the progress thread; returns whether there was one. */
    boolean advance(Aeron client, long now) {
        if (registration != Aeron.NULL_VALUE) {
            return finishAdding(client, now);
        }
        if (growth != null) {
            return grow(growth, client, now);
        }
        FrameWriter current = writer;
        if (current != null && (path.adjust(now) || current.stream.cannotBeRejoined())) {
            // A stream's MTU and terms are fixed. Its frames go with it, and the protocol above sends them again.
            current.publication.revoke();
            use(null);
            return true;
        }
        if (current != null && !closed && connected()) {
            silent = false;
            return startGrowing(current, client, now);
        }
        if (current != null && (closed || leadsNowhere(current.publication, now))) {
            current.publication.close();
            use(null);
            return true;
        }
        if (closed) {
            return false;
        }
        lookup.refresh(now);
        return current == null && now - nextAdd >= 0 && startAdding(client, now);
    }

    boolean isGrowing() {
        return growth != null;
    }

    int mtu() {
        return path.mtu();
    }

    boolean connected() {
        return writer != null
                && writer.publication.isConnected()
                && writer.stream.socket().failure() == null
                && !exhausted(writer.publication);
    }

    private boolean write(byte[] bytes, int offset, int length, @Nullable MemorySegment rest) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        long total = length + (rest == null ? 0 : rest.byteSize());
        if (total > maxFrameLength) {
            throw new IllegalArgumentException("a frame of " + total + " bytes exceeds " + maxFrameLength);
        }
        return !closed && writer != null && writer.write(bytes, offset, length, rest, (int) total, stamp);
    }

    private void use(@Nullable FrameWriter next) {
        writer = next;
        int term = next == null ? termLength : next.publication.termBufferLength();
        maxFrameLength = Sizing.maxFrameLength(term, path.mtu());
        // What looks like delay on loopback is a busy machine.
        mayGrow = term < Sizing.MAX_GROWN_TERM && address != null && !address.isLoopbackAddress();
    }

    private boolean startGrowing(FrameWriter current, Aeron client, long now) {
        if (!mayGrow || address == null || !current.stream.roundTrips.needsLongerTerms()) {
            return false;
        }
        mayGrow = false;
        int term = Math.min(GROWTH_FACTOR * current.publication.termBufferLength(), Sizing.MAX_GROWN_TERM);
        growth = new TermGrowth(client, channel(address, term), now);
        return true;
    }

    private boolean grow(TermGrowth attempt, Aeron client, long now) {
        FrameWriter successor = attempt.advance(client, this::open, !closed, now);
        if (successor != null && writer != null) {
            // Its last frames still go. If later ones overtake them, the protocol above sends those again.
            writer.publication.close();
            use(successor);
            DriverErrors.logger()
                    .log(
                            Level.DEBUG,
                            "the path to " + endpoint + " has a long delay; its window is now " + longPathBytes()
                                    + " bytes");
        }
        if (attempt.isOver()) {
            growth = null;
        }
        return growth == null;
    }

    private @Nullable FrameWriter open(ExclusivePublication added) {
        OutgoingStream stream = sendSide.open(added, path, this);
        if (stream == null) {
            added.close();
            return null;
        }
        return new FrameWriter(added, stream, sendSide);
    }

    private String channel(InetAddress destination, int term) {
        return endpoint.sendingChannel(destination) + "|term-length=" + term + "|mtu=" + path.mtu()
                + "|init-term-id=0|term-id=0|term-offset=0";
    }

    /** A stream has 2^31 terms, which the shortest would use up in days. */
    private boolean exhausted(ExclusivePublication current) {
        return current.position() >= current.maxPossiblePosition() - current.termBufferLength();
    }

    /** A receiver that once failed to make an image ignores that session for good, so long silence calls for a new one. */
    private boolean leadsNowhere(ExclusivePublication current, long now) {
        if (!silent || (writer != null && writer.stream.socket().refused())) {
            silent = true;
            silentSince = now;
        }
        return now - silentSince > EmbeddedDriver.IMAGE_TIMEOUT
                || !Objects.equals(address, lookup.address())
                || exhausted(current);
    }

    private boolean startAdding(Aeron client, long now) {
        InetAddress resolved = lookup.address();
        if (resolved == null) {
            return false;
        }
        if (address != null && !address.equals(resolved)) {
            // The stamp was agreed with whoever listened at the last address.
            supervisor.onRejected(Rejection.UNKNOWN_STAMP, stamp);
        }
        address = resolved;
        try {
            registration = client.asyncAddExclusivePublication(channel(resolved, termLength), EmbeddedDriver.STREAM_ID);
        } catch (AeronException failure) {
            onAddFailed(failure, now);
        }
        return true;
    }

    private boolean finishAdding(Aeron client, long now) {
        try {
            ExclusivePublication added = client.getExclusivePublication(registration);
            if (added == null) {
                return false;
            }
            use(open(added));
            addFailure = "";
            silent = false;
        } catch (AeronException failure) {
            onAddFailed(failure, now);
        }
        registration = Aeron.NULL_VALUE;
        return true;
    }

    private void onAddFailed(AeronException failure, long now) {
        addFailure = String.valueOf(failure.getMessage());
        nextAdd = now + RETRY_DELAY;
    }
}
