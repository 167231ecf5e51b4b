package io.pgas.internal.config;

import java.net.InetAddress;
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

    /** Answers without looking a name up, so every name but localhost counts as beyond loopback. */
    public boolean isLoopback() {
        try {
            return host.equals("localhost") || InetAddress.ofLiteral(host).isLoopbackAddress();
        } catch (IllegalArgumentException aName) {
            return false;
        }
    }

    public boolean isWildcard() {
        return host.equals("0.0.0.0") || host.equals("[::]");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
