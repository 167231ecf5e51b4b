package io.pgas.aeron.internal;

import java.nio.channels.DatagramChannel;
import org.agrona.UnsafeApi;

/** Finds a socket's file descriptor, which the JDK keeps private. Agrona can read it with the JVM option that it needs anyway. */
final class Descriptors {
    /** Every system call refuses this. */
    private static final int UNKNOWN = -1;

    private Descriptors() {}

    static int of(DatagramChannel socket) {
        try {
            return UnsafeApi.getInt(
                    socket, UnsafeApi.objectFieldOffset(socket.getClass().getDeclaredField("fdVal")));
        } catch (NoSuchFieldException _) {
            return UNKNOWN; // Another selector provider. Its sockets do without offload.
        }
    }
}
