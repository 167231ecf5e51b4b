package io.pgas.aeron.internal;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.exceptions.AeronException;
import io.aeron.logbuffer.BufferClaim;
import io.pgas.internal.transport.Rejection;
import io.pgas.internal.transport.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** A link: an exclusive publication, which the progress thread adds, replaces when it leads nowhere, and removes. */
final class AeronLink implements Transport.GatheringLink, Transport.Supervisor {
    static final long RETRY_DELAY = TimeUnit.MILLISECONDS.toNanos(250);

    /** A peer that has no room says so several times within this period. */
    private static final long SHORTAGE_MEMORY = TimeUnit.SECONDS.toNanos(2);

    private final UdpEndpoint endpoint;
    private final HostLookup lookup;
    private final SendSide sendSide;
    private final int termLength;
    private final DriverErrors errors;
    private final LastRejection lastRejection;
    private final PathMtu path;
    private final BufferClaim claim = new BufferClaim();
    private long stamp;
    private Transport.Supervisor supervisor = (_, _) -> {};
    private long peerFullUntil = System.nanoTime();
    private @Nullable InetAddress address;
    private long registration = Aeron.NULL_VALUE;
    private @Nullable ExclusivePublication publication;
    private @Nullable OutgoingStream outgoing;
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
    }

    @Override
    public int maxFrameLength() {
        return path.mtu() - Sizing.FRAME_HEADER;
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        if (!tryClaim(length)) {
            return false;
        }
        claim.buffer().putBytes(claim.offset(), bytes, offset, length);
        claim.commit();
        return true;
    }

    @Override
    public boolean offer(byte[] bytes, int offset, int length, MemorySegment rest) {
        int restLength = Math.toIntExact(rest.byteSize());
        if (!tryClaim(length + restLength)) {
            return false;
        }
        try {
            MutableDirectBuffer term = claim.buffer();
            term.putBytes(claim.offset(), bytes, offset, length);
            // As a segment, because Agrona's copy would not notice the source being closed under it.
            MemorySegment.ofBuffer(term.byteBuffer().slice(term.wrapAdjustment() + claim.offset() + length, restLength))
                    .copyFrom(rest);
        } catch (RuntimeException | Error failure) {
            claim.abort();
            throw failure;
        }
        claim.commit();
        return true;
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
        if (outgoing == null) {
            return "the link to " + endpoint + (addFailure.isEmpty() ? " is opening" : " cannot open: " + addFailure);
        }
        if (outgoing.socket().refused()) {
            return "nothing listens on UDP " + endpoint + "; start the rank there, or correct the address";
        }
        IOException failure = outgoing.socket().failure();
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
        return outgoing != null && outgoing.socket().refused();
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Returns whether the link is closed and holds nothing. */
    boolean finished() {
        return closed && publication == null && registration == Aeron.NULL_VALUE;
    }

    /** Forgets the publication, whose memory is about to be unmapped. */
    void abandon() {
        closed = true;
        publication = null;
        outgoing = null;
    }

    /** Takes the next step in the link's life, on the progress thread; returns whether there was one. */
    boolean advance(Aeron client, long now) {
        if (registration != Aeron.NULL_VALUE) {
            return finishAdding(client, now);
        }
        if (publication != null && path.adjust(now)) {
            // A stream's MTU is fixed. Its frames are dropped with it, and the protocol above sends them again.
            publication.revoke();
            publication = null;
            outgoing = null;
            return true;
        }
        if (!closed && connected()) {
            silent = false;
            return false;
        }
        if (publication != null && (closed || leadsNowhere(publication, now))) {
            publication.close();
            publication = null;
            outgoing = null;
            return true;
        }
        if (closed) {
            return false;
        }
        lookup.refresh(now);
        return publication == null && now - nextAdd >= 0 && startAdding(client, now);
    }

    private boolean tryClaim(int length) {
        if (length > maxFrameLength()) {
            throw new IllegalArgumentException("a frame of " + length + " bytes exceeds " + maxFrameLength());
        }
        ExclusivePublication target = publication;
        OutgoingStream stream = outgoing;
        if (closed || target == null || stream == null) {
            return false;
        }
        long result = target.tryClaim(length, claim);
        if (result < 0) {
            result = claimAgain(target, stream, result, length);
        }
        if (result < 0) {
            return false;
        }
        claim.reservedValue(stamp);
        sendSide.onOffered(stream, result);
        return true;
    }

    private long claimAgain(ExclusivePublication target, OutgoingStream stream, long refusal, int length) {
        long result = refusal;
        // The frame may meet the end of a term and the limit, in either order.
        for (int attempt = 0; attempt < 2 && result < 0; attempt++) {
            if (result != Publication.ADMIN_ACTION) {
                if (!target.isConnected()) {
                    break;
                }
                stream.onOffered(target.position()); // With the padding that ends a term.
                sendSide.flush(stream, System.nanoTime());
                if (!stream.reclaim()) {
                    break;
                }
            }
            result = target.tryClaim(length, claim);
        }
        return result;
    }

    boolean connected() {
        return publication != null
                && outgoing != null
                && publication.isConnected()
                && outgoing.socket().failure() == null
                && !exhausted(publication);
    }

    /** A stream has 2^31 terms, which the shortest would use up in days. */
    private boolean exhausted(ExclusivePublication current) {
        return current.position() >= current.maxPossiblePosition() - termLength;
    }

    /** A receiver that once failed to make an image ignores that session for good, so long silence calls for a new one. */
    private boolean leadsNowhere(ExclusivePublication current, long now) {
        if (!silent || (outgoing != null && outgoing.socket().refused())) {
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
        String channel = endpoint.sendingChannel(resolved) + "|term-length=" + termLength + "|mtu=" + path.mtu()
                + "|init-term-id=0|term-id=0|term-offset=0";
        try {
            registration = client.asyncAddExclusivePublication(channel, EmbeddedDriver.STREAM_ID);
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
            publication = added;
            outgoing = sendSide.stream(added.sessionId());
            if (outgoing != null) {
                outgoing.supervisor = this;
                outgoing.path = path;
            }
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
