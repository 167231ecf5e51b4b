package io.pgas.internal.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.FileNotFoundException;
import java.io.FileReader;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's word on whose UDP socket receives what is sent to an address of this network namespace. It reads streams and
 * not channels, so an interrupt does no harm.
 */
public final class UdpSockets {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final String ANY_IPV4 = "0".repeat(8);
    private static final String ANY_IPV6 = "0".repeat(32);
    private static final String IPV4_IN_IPV6 = "0".repeat(16) + "FFFF0000";
    private static final int ADDRESS_COLUMN = 1;
    private static final int USER_COLUMN = 7;
    private static final int INODE_COLUMN = 9;

    /** A socket. Its inode tells it from a later one at the same address. */
    public record Owner(int user, long inode) {}

    private UdpSockets() {}

    /** Returns null if the address is another host's, or nothing listens there. */
    public static @Nullable Owner at(InetSocketAddress socket) throws IOException {
        InetAddress address = socket.getAddress();
        if (!address.isLoopbackAddress()
                && !address.isAnyLocalAddress()
                && NetworkInterface.getByInetAddress(address) == null) {
            return null;
        }
        Owner owner = SocketDiagnostics.lookUp(socket);
        return owner != null ? owner : inTables(socket);
    }

    /**
     * Searches {@code /proc}, for kernels and sandboxes without socket diagnostics. That takes time quadratic in the number of
     * sockets, and may miss one while others close.
     */
    static @Nullable Owner inTables(InetSocketAddress socket) throws IOException {
        InetAddress address = socket.getAddress();
        String exact = asInTable(address);
        String port = ":" + HEX.toHexDigits((short) socket.getPort());
        // In the kernel's own order: a socket that is bound to the address wins over one that is bound to the wildcard.
        List<String> candidates = address instanceof Inet4Address
                ? List.of(exact, IPV4_IN_IPV6 + exact, ANY_IPV4, ANY_IPV6)
                : List.of(exact, ANY_IPV6);
        for (String candidate : candidates) {
            Owner owner = find(candidate.length() == ANY_IPV4.length() ? "udp" : "udp6", candidate + port);
            if (owner != null) {
                return owner;
            }
        }
        return null;
    }

    private static @Nullable Owner find(String table, String local) throws IOException {
        try (BufferedReader lines = new BufferedReader(new FileReader("/proc/self/net/" + table, ISO_8859_1))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.contains(local)) {
                    String[] columns = line.strip().split(" +", -1);
                    if (columns[ADDRESS_COLUMN].equals(local)) {
                        return new Owner(
                                Integer.parseUnsignedInt(columns[USER_COLUMN]), Long.parseLong(columns[INODE_COLUMN]));
                    }
                }
            }
            return null;
        } catch (FileNotFoundException missing) {
            if (table.equals("udp6")) {
                return null; // IPv6 is turned off.
            }
            throw missing;
        }
    }

    /** The tables print each four bytes of an address as a number in the machine's byte order. */
    private static String asInTable(InetAddress address) {
        ByteBuffer words = ByteBuffer.wrap(address.getAddress()).order(ByteOrder.nativeOrder());
        StringBuilder text = new StringBuilder();
        while (words.hasRemaining()) {
            text.append(HEX.toHexDigits(words.getInt()));
        }
        return text.toString();
    }
}
