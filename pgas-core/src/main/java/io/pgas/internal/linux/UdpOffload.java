package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Passes many datagrams of one UDP socket through the kernel as one packet: {@code UDP_SEGMENT} and {@code UDP_GRO}. */
public final class UdpOffload {
    /** The most datagrams in one call that every kernel takes. */
    public static final int MOST_SEGMENTS = 64;

    /** How a call ended. */
    public enum Outcome {
        SENT,
        /** The socket's buffer is full. */
        NO_ROOM,
        /** An earlier datagram met a closed port. */
        PORT_CLOSED,
        /** The kernel knows that the path's MTU is smaller than the datagrams. */
        TOO_LONG,
        /** Anything else, such as a device that cannot make checksums. Single datagrams may still pass. */
        REFUSED
    }

    private static final int SOL_UDP = 17;
    private static final int UDP_SEGMENT = 103;
    private static final int UDP_GRO = 104;

    private static final int EAGAIN = 11;
    private static final int EINVAL = 22;
    private static final int EMSGSIZE = 90;
    private static final int ECONNREFUSED = 111;

    // A msghdr, its one iovec, and its one cmsghdr with a 16-bit value.
    private static final int VECTOR = 56;
    private static final int CONTROL = VECTOR + 16;
    private static final int SEGMENT_LENGTH = CONTROL + 16;
    private static final int BYTES = SEGMENT_LENGTH + 8;

    private final int socket;
    private final MemorySegment message = Arena.ofAuto().allocate(BYTES, Long.BYTES);

    /** Takes the descriptor of a connected socket that {@link #canSegment}. */
    public UdpOffload(int socket) {
        this.socket = socket;
        message.set(JAVA_LONG, 16, message.address() + VECTOR);
        message.set(JAVA_LONG, 24, 1);
        message.set(JAVA_LONG, 32, message.address() + CONTROL);
        message.set(JAVA_LONG, 40, BYTES - CONTROL);
        message.set(JAVA_LONG, CONTROL, SEGMENT_LENGTH - CONTROL + Short.BYTES);
        message.set(JAVA_INT, CONTROL + 8, SOL_UDP);
        message.set(JAVA_INT, CONTROL + 12, UDP_SEGMENT);
    }

    /** Tells whether the kernel knows of segmentation. One before 4.18 would send a whole batch as one datagram. */
    public static boolean canSegment(int socket) {
        return setOption(socket, UDP_SEGMENT, 0);
    }

    /** Lets a read return several datagrams of one sender, end to end. A kernel before 5.0 goes on returning one. */
    public static void allowMergedReads(int socket) {
        var _ = setOption(socket, UDP_GRO, 1);
    }

    /** Sends the bytes at an address as datagrams of {@code segmentLength} bytes, of which the last may be shorter. */
    public Outcome send(long address, int length, int segmentLength) {
        message.set(JAVA_LONG, VECTOR, address);
        message.set(JAVA_LONG, VECTOR + 8, length);
        message.set(JAVA_SHORT, SEGMENT_LENGTH, (short) segmentLength);
        long result = Syscalls.SENDMSG.call(socket, message.address(), 0, 0, 0, 0);
        return switch (result >= 0 ? 0 : (int) -result) {
            case 0 -> Outcome.SENT;
            case EAGAIN -> Outcome.NO_ROOM;
            case ECONNREFUSED -> Outcome.PORT_CLOSED;
            case EMSGSIZE, EINVAL -> Outcome.TOO_LONG; // Older kernels give the second.
            default -> Outcome.REFUSED;
        };
    }

    private static boolean setOption(int socket, int option, int value) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_INT, value).address();
            return Syscalls.SETSOCKOPT.call(socket, SOL_UDP, option, address, Integer.BYTES, 0) == 0;
        }
    }
}
