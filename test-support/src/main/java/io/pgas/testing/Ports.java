package io.pgas.testing;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.concurrent.ThreadLocalRandom;

/** Finds UDP ports on loopback for seeds, which must be known before they start. */
public final class Ports {
    /** Below the range from which the system picks, so that no other socket gets a port while its seed is down. */
    private static final int LOWEST = 20_000;

    /** The two JVMs in which Maven runs tests side by side each have a range of their own. */
    private static final int RANGE = 6_000;

    private Ports() {}

    public static int free() {
        int first = LOWEST + Integer.getInteger("pgas.test.fork", 0) % 2 * RANGE;
        for (int port :
                ThreadLocalRandom.current().ints(100, first, first + RANGE).toArray()) {
            try (DatagramSocket _ = new DatagramSocket(port, InetAddress.getLoopbackAddress())) {
                return port;
            } catch (IOException taken) {
                // The next is as good.
            }
        }
        throw new AssertionError("no UDP port is free");
    }
}
