package io.pgas.cli.internal.service;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pgas.PgasException;
import io.pgas.cli.internal.service.HolderProbes.Verdict;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.internal.runtime.RunningRank;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves a holder's metrics and probes over HTTP. It listens from before the holder joins until the process ends, since opening and
 * sealing a heap can take minutes, during which the holder is live and not ready. Each request has a thread, so none delays another.
 */
final class HttpEndpoints implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("(?:(\\[[^]]+]|[^:\\[\\]]+):)?([0-9]{1,5})");
    private static final int LAST_PORT = 65_535;
    private static final String STALL_SECONDS = "30";
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";
    private static final List<String> PATHS = List.of("/metrics", "/live", "/ready");

    private final HttpServer server;
    private final String url;
    private volatile @Nullable HolderProbes probes;
    private volatile String phase = "starting";

    /** Listens at {@code [HOST:]PORT}. */
    HttpEndpoints(String address) {
        Matcher parts = ADDRESS.matcher(address);
        UsageException.unless(
                parts.matches() && Integer.parseInt(parts.group(2)) <= LAST_PORT,
                "--http takes PORT, HOST:PORT or [IPV6]:PORT, with a port up to " + LAST_PORT + ", not '" + address
                        + "'");
        String host = parts.group(1) == null ? InetAddress.getLoopbackAddress().getHostAddress() : parts.group(1);
        // By default the JDK keeps a stalled connection for ever.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", STALL_SECONDS);
        System.getProperties().putIfAbsent("sun.net.httpserver.maxRspTime", STALL_SECONDS);
        try {
            server = HttpServer.create(new InetSocketAddress(host, Integer.parseInt(parts.group(2))), 0);
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot listen for HTTP on " + host + ":" + parts.group(2) + ": " + failure.getMessage()
                            + "; give --http a free port, and an address of this host",
                    failure);
        }
        url = "http://" + host + ":" + server.getAddress().getPort();
        server.createContext("/", this::serve);
        server.setExecutor(Thread::startVirtualThread);
        server.start();
    }

    String url() {
        return url;
    }

    void onJoined(RunningRank holder) {
        probes = new HolderProbes(holder);
    }

    void onStopping() {
        phase = "stopping";
        probes = null;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (!PATHS.contains(path)) {
                send(exchange, HttpURLConnection.HTTP_NOT_FOUND, PLAIN_TEXT, "try " + String.join(", ", PATHS) + "\n");
            } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                send(exchange, HttpURLConnection.HTTP_BAD_METHOD, PLAIN_TEXT, "use GET\n");
            } else {
                Verdict verdict = judge(path);
                send(
                        exchange,
                        verdict.isGood() ? HttpURLConnection.HTTP_OK : HttpURLConnection.HTTP_UNAVAILABLE,
                        verdict.isGood() && path.equals("/metrics") ? PrometheusText.CONTENT_TYPE : PLAIN_TEXT,
                        verdict.text());
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private Verdict judge(String path) throws InterruptedException {
        HolderProbes holder = probes;
        if (holder == null) {
            return new Verdict(path.equals("/live"), phase + "\n");
        }
        return switch (path) {
            case "/live" -> holder.liveness();
            case "/ready" -> holder.readiness();
            default -> holder.metrics();
        };
    }

    private static void send(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(StandardCharsets.UTF_8);
        boolean isHead = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
        exchange.sendResponseHeaders(status, isHead ? -1 : body.length);
        if (!isHead) {
            exchange.getResponseBody().write(body);
        }
    }
}
