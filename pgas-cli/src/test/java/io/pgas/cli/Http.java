package io.pgas.cli;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** A reply from a holder's HTTP port, whose status is 0 if there was none. It is also a program, for use in a network namespace. */
public record Http(int status, String body) {
    private static final Duration PATIENCE = Duration.ofSeconds(50);

    /** Takes a URL and the status to wait for. */
    public static void main(String[] arguments) {
        await(arguments[0], Integer.parseInt(arguments[1]));
    }

    public static Http get(String url) {
        try {
            HttpURLConnection request =
                    (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
            request.setReadTimeout((int) PATIENCE.toMillis());
            int status = request.getResponseCode();
            try (InputStream body = status == 200 ? request.getInputStream() : request.getErrorStream()) {
                return new Http(status, new String(body.readAllBytes(), StandardCharsets.UTF_8));
            }
        } catch (IOException failure) {
            return new Http(0, failure.toString());
        }
    }

    public static Http await(String url, int status) {
        Instant end = Instant.now().plus(PATIENCE);
        while (true) {
            Http reply = get(url);
            if (reply.status == status) {
                return reply;
            }
            if (Instant.now().isAfter(end)) {
                throw new AssertionError(url + " still gives " + reply);
            }
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }
}
