package io.pgas.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Asks the kernel, through {@code sock_diag(7)}, to look a UDP socket up as it would to deliver a datagram. */
final class SocketDiagnostics {
    private static final int AF_NETLINK = 16;
    private static final int DATAGRAM_CLOSE_ON_EXEC = 0x80002;
    private static final int NETLINK_SOCK_DIAG = 4;
    private static final int MSG_DONTWAIT = 0x40;
    private static final short SOCK_DIAG_BY_FAMILY = 20;
    private static final short NLM_F_REQUEST = 1;
    private static final byte AF_INET = 2;
    private static final byte AF_INET6 = 10;
    private static final byte IPPROTO_UDP = 17;
    private static final int ADDRESS_BYTES = 16;
    private static final long NO_COOKIE = -1;

    /** A {@code nlmsghdr} and an {@code inet_diag_req_v2}. */
    private static final int REQUEST_BYTES = 72;

    // In a nlmsghdr and an inet_diag_msg.
    private static final int REPLY_TYPE = 4;
    private static final int REPLY_USER = 80;
    private static final int REPLY_INODE = 84;
    private static final int REPLY_BYTES = 88;

    private SocketDiagnostics() {}

    /** Returns null if there is no such socket, and also if this kernel does not answer such questions. */
    static UdpSockets.@Nullable Owner lookUp(InetSocketAddress target) {
        long socket = Syscalls.SOCKET.call(AF_NETLINK, DATAGRAM_CLOSE_ON_EXEC, NETLINK_SOCK_DIAG, 0, 0, 0);
        if (socket < 0) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment request = arena.allocate(REQUEST_BYTES, Long.BYTES);
            MemorySegment reply = arena.allocate(REPLY_BYTES, Long.BYTES);
            encode(target, request.asByteBuffer().order(ByteOrder.nativeOrder()));
            // The kernel has replied by the time that sending returns.
            Syscalls.SENDTO.call(socket, request.address(), REQUEST_BYTES, 0, 0, 0);
            long length = Syscalls.RECVFROM.call(socket, reply.address(), REPLY_BYTES, MSG_DONTWAIT, 0, 0);
            return length == REPLY_BYTES && reply.get(JAVA_SHORT, REPLY_TYPE) == SOCK_DIAG_BY_FAMILY
                    ? new UdpSockets.Owner(
                            reply.get(JAVA_INT, REPLY_USER), Integer.toUnsignedLong(reply.get(JAVA_INT, REPLY_INODE)))
                    : null;
        } finally {
            Syscalls.CLOSE.call(socket, 0, 0, 0, 0, 0);
        }
    }

    /** Describes a datagram that goes to the target from port 0 of the same address, on any interface. */
    private static void encode(InetSocketAddress target, ByteBuffer request) {
        byte[] address = Arrays.copyOf(target.getAddress().getAddress(), ADDRESS_BYTES);
        request.putInt(REQUEST_BYTES)
                .putShort(SOCK_DIAG_BY_FAMILY)
                .putShort(NLM_F_REQUEST)
                .putLong(0);
        request.put(target.getAddress() instanceof Inet4Address ? AF_INET : AF_INET6)
                .put(IPPROTO_UDP);
        request.putShort((short) 0).putInt(0); // No extensions, and no filter on states.
        request.order(ByteOrder.BIG_ENDIAN).putShort((short) 0).putShort((short) target.getPort());
        request.put(address).put(address).putInt(0).putLong(NO_COOKIE);
    }
}
