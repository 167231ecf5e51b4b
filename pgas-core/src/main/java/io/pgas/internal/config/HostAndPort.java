package io.pgas.internal.config;

import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address as users write it. An IPv6 host keeps its brackets; port 0 means that none was chosen. */
public record HostAndPort(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("([A-Za-z0-9._-]{1,253}|\\[[0-9A-Fa-f:.]{2,45}(?:%[\\w.-]{1,16})?])(?::(\\d{1,5}))?");
    private static final int HIGHEST_PORT = 65535;

    /** Parses {@code host}, {@code host:port} or {@code [IPv6]:port}, or throws IllegalArgumentException. */
    public static HostAndPort parse(String text) {
        Matcher matcher = FORM.matcher(text);
        if (matcher.matches()) {
            int port = matcher.group(2) == null ? 0 : Integer.parseInt(matcher.group(2));
            if (port <= HIGHEST_PORT) {
                return new HostAndPort(matcher.group(1), port);
            }
        }
        throw new IllegalArgumentException("not a host and port");
    }

    /** Also takes an IPv6 address without brackets, as Kubernetes gives it. */
    public static HostAndPort parseHost(String text) {
        return isBareIpv6(text) ? parse("[" + text + "]") : parseWithPort(text);
    }

    /** Also takes an IPv6 address without brackets, whose last colon starts the port. */
    public static HostAndPort parseWithPort(String text) {
        int colon = text.lastIndexOf(':');
        return colon > 0 && isBareIpv6(text.substring(0, colon))
                ? parse("[" + text.substring(0, colon) + "]" + text.substring(colon))
                : parse(text);
    }

    /** Answers without looking a name up, so every name but localhost counts as beyond loopback. */
    public boolean isLoopback() {
        return host.equals("localhost")
                || literal(host).filter(InetAddress::isLoopbackAddress).isPresent();
    }

    public boolean isWildcard() {
        return literal(host).filter(InetAddress::isAnyLocalAddress).isPresent();
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    private static boolean isBareIpv6(String text) {
        // The interface that a scope names need not exist where the text is read.
        return text.contains(":")
                && !text.startsWith("[")
                && literal(text.replaceFirst("%[^:]*$", "")).isPresent();
    }

    private static Optional<InetAddress> literal(String host) {
        try {
            return Optional.of(InetAddress.ofLiteral(host));
        } catch (IllegalArgumentException aName) {
            return Optional.empty();
        }
    }
}
