package io.pgas.internal.transport;

import java.nio.file.Path;

/** Found by {@link java.util.ServiceLoader}, so that a program on one host needs no transport jar. */
public interface TransportProvider {
    /**
     * Starts a transport that is listening when this returns. Called on the progress thread.
     *
     * @throws io.pgas.PgasException naming the cause and the remedy, with nothing left running
     */
    Transport start(Settings settings);

    /** Tells whether the host of {@code host:port} answers that nothing listens there. Any thread may call this, and it may block. */
    default boolean isPortClosed(String address) {
        return false;
    }

    /**
     * What a transport is told.
     *
     * @param host the name or address to listen on; an IPv6 address is in brackets
     * @param port the port to listen on, or 0 for any
     * @param directory a directory of the transport's own, which does not exist yet and which it removes on closing
     * @param mtu the longest datagram to send, or 0 to choose by destination
     * @param clusterSize the number of ranks, which bounds the links that will be needed
     */
    record Settings(String host, int port, Path directory, int mtu, int clusterSize) {
        /** The least {@code mtu} that may be chosen, which the smallest IPv6 packet still holds. */
        public static final int MIN_MTU = 1216;

        /** The greatest {@code mtu}, as UDP allows. */
        public static final int MAX_MTU = 65_504;
    }
}
