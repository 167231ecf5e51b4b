package io.pgas.internal.transport;

import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames between processes. Frames on one link arrive whole and normally in order, but any may be lost or repeated:
 * the protocol above makes calls reliable.
 *
 * <p>No method but {@link #sleep} blocks. One thread at a time calls a transport and its links, except that {@link #sleep}
 * and {@link #wake} may overlap any call.
 */
public interface Transport extends AutoCloseable {
    /** Returns the port that this transport listens on. */
    int port();

    /**
     * Starts opening a link to {@code host:port}, where an IPv6 host is in brackets. The link keeps trying while the name
     * does not resolve or nobody listens. May be called by an application thread.
     */
    Link open(String address);

    /**
     * Hands the frames that have arrived to {@code receiver}, and returns zero only if there was nothing to do. May be called
     * by an application thread, which may be virtual and may be interrupted at any moment.
     */
    int receive(Receiver receiver);

    /** Puts the frames offered so far on the wire, as far as flow control allows. Called like {@link #receive}. */
    int transmit();

    /**
     * Does the slow housekeeping: timers, loss detection, setting links up and tearing them down. Only the progress thread
     * calls it, which is never interrupted: about once a millisecond under load, and after every sleep.
     *
     * @return zero only if there was nothing to do
     */
    int maintain();

    /**
     * Sleeps until a frame may have arrived, {@link #wake} is called or {@code nanos} pass; for less if the transport has
     * work that will be due sooner. Only the progress thread calls it.
     */
    void sleep(long nanos);

    /** Ends the current or the next {@link #sleep}. */
    void wake();

    /** Returns how many frames or datagrams were dropped as garbage, or as not a member's. */
    default long refusedFrames() {
        return 0;
    }

    /** Returns the {@linkplain Link#stamp stamp} of the frame that a receiver is being handed. */
    default long stampOfFrame() {
        return 0;
    }

    /** Tells the sender of the frame that a receiver is being handed why it is dropped. That takes no link, and may be lost. */
    default void rejectFrame(Rejection reason) {}

    /** Describes a recent {@link Rejection} of a handshake, sent or received, which may be why a peer is missing; or is empty. Any thread may call this. */
    default String mismatch() {
        return "";
    }

    /** Releases every socket, thread and file. */
    @Override
    void close();

    /** Takes incoming frames. It does not throw, and it does not call {@link #receive}. */
    @FunctionalInterface
    interface Receiver {
        /** Takes one frame, whose bytes are valid only during this call. */
        void onFrame(byte[] bytes, int offset, int length);

        /**
         * Takes a frame where it lies, as the remaining bytes of a little-endian buffer that is valid only during this call, or
         * returns false if it needs the frame in an array. A transport may try this first, to save copying a long frame.
         */
        default boolean takeInPlace(ByteBuffer frame) {
            return false;
        }

        /** Tells whether this receiver can tell members from strangers. If not, every sender counts as a member. */
        default boolean knowsMembers() {
            return false;
        }

        /** Tells whether the frame just taken is known to be a member's. A transport spends little on other senders. */
        default boolean vouchesForLastFrame() {
            return true;
        }
    }

    /** One direction of traffic, to one address. */
    interface Link extends AutoCloseable {
        /** Returns the length of the longest frame that this link takes: at least 1,024. It changes only in {@link #maintain}. */
        int maxFrameLength();

        /** Copies a frame for sending, or returns false if the link is not connected or has no room just now. */
        boolean offer(byte[] bytes, int offset, int length);

        /** Tells whether {@link #offer} is likely to take a frame now, for a caller to whom making one is costly. */
        default boolean hasRoom(int length) {
            return true;
        }

        /** Returns how many bytes must be in flight to fill a path with a long delay; 0 on any other path. */
        default int longPathBytes() {
            return 0;
        }

        /** Says, for an error message, why frames do not get through and how to mend that; empty if nothing is known to be wrong. */
        String trouble();

        /** Returns the socket at the other end while the link is connected. */
        default @Nullable InetSocketAddress peer() {
            return null;
        }

        /** Sets a word that travels beside every later frame, in room that the transport has to spare. At first it is 0. */
        default void stamp(long stamp) {}

        /** Sets who is told and asked about what comes back on this link. */
        default void supervise(Supervisor supervisor) {}

        /** Tells whether the host at the other end has reported that nothing listens on the port. */
        default boolean isRefused() {
            return false;
        }

        @Override
        void close();
    }

    /** Follows what comes back on a link. It is called during {@link #receive} and {@link #maintain}. */
    @FunctionalInterface
    interface Supervisor {
        /** Learns that a frame with this stamp was dropped. */
        void onRejected(Rejection reason, long stamp);

        /** Decides whether earlier frames may go again to whoever now asks for them from the link's address. */
        default boolean mayResendTo(InetSocketAddress asker) {
            return true;
        }
    }

    /** A link that can take the end of a frame straight from a user's memory. */
    interface GatheringLink extends Link {
        /**
         * Offers a frame that goes on with {@code rest}.
         *
         * @throws IllegalStateException with no frame sent, if that memory has been closed
         */
        boolean offer(byte[] bytes, int offset, int length, MemorySegment rest);
    }
}
