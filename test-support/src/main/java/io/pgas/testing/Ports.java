package io.pgas.testing;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.concurrent.ThreadLocalRandom;

/** Finds UDP ports on loopback for seeds, which must be known before they start. */
public final class Ports {
    /** Below the range from which the system picks, so that no other socket gets a port while its seed is down. */
    private static final int LOWEST = 20_000;

    private static final int HIGHEST = 32_000;

    private Ports() {}

    public static int free() {
        for (int port : ThreadLocalRandom.current().ints(100, LOWEST, HIGHEST).toArray()) {
            try (DatagramSocket _ = new DatagramSocket(port, InetAddress.getLoopbackAddress())) {
                return port;
            } catch (IOException taken) {
                // The next is as good.
            }
        }
        throw new AssertionError("no UDP port is free");
    }
}
