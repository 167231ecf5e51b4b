package io.pgas.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.WorkQueue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * An HTTP service that turns texts into capitals, slowly. Its instances share a rate limiter, a job queue and the results, so any of
 * them takes any request, and finishes the job of one that is killed.
 */
public final class Service {
    /** How many jobs a caller has posted in the minute that began with its first. Times are milliseconds of the epoch. */
    public record Quota(long expires, long used) {}

    /** A text to work on. */
    public record Job(String id, String text) {}

    /** What to answer about a job. */
    public record Result(long expires, int status, String text) {}

    private record Options(String host, int port, int limit, int workMillis) {}

    private static final int MOST_BODY_BYTES = 4096;
    private static final int WORKERS = 4;
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final Duration RETENTION = Duration.ofMinutes(10);
    private static final Duration LEASE = Duration.ofSeconds(2);

    private final Options options;
    private final GlobalMap<String, Quota> quotas;
    private final GlobalMap<String, Result> results;
    private final WorkQueue<Job> jobs;

    private Service(Pgas pgas, Options options) {
        this.options = options;
        this.quotas = GlobalMap.open(pgas, "quotas", Codec.STRING, Codec.ofRecord(Quota.class));
        this.results = GlobalMap.open(pgas, "results", Codec.STRING, Codec.ofRecord(Result.class));
        this.jobs = WorkQueue.open(pgas, "jobs", Codec.ofRecord(Job.class));
    }

    /** Runs one instance, as a rank or a client, until SIGTERM or SIGINT. */
    public static void main(String[] arguments) {
        Options options = parse(arguments);
        // Without these, the JDK's server lets callers take any time and any number of connections.
        System.setProperty("sun.net.httpserver.maxReqTime", "10");
        System.setProperty("sun.net.httpserver.maxReqHeaderSize", "16384");
        System.setProperty("jdk.httpserver.maxConnections", "4096");
        System.setProperty("sun.net.httpserver.nodelay", "true");

        Pgas pgas = Pgas.join();
        Service service = new Service(pgas, options);
        HttpServer server = listen(options.host, options.port == 0 ? 0 : options.port + Math.max(pgas.rank(), 0));
        server.createContext("/", service::handle);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        ExecutorService background = Executors.newVirtualThreadPerTaskExecutor();
        background.execute(() -> repeat(service::forgetExpired));
        for (int worker = 0; worker < WORKERS; worker++) {
            background.execute(() -> repeat(service::work));
        }
        server.start();

        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.stop(5);
            background.shutdownNow();
            background.close();
            pgas.close();
            // A JVM that a signal ends would report failure.
            Runtime.getRuntime().halt(0);
        }));
        String host = options.host.contains(":") ? "[" + options.host + "]" : options.host;
        System.out.println(
                "POST a text to http://" + host + ":" + server.getAddress().getPort() + "/jobs");
    }

    private void handle(HttpExchange exchange) throws IOException {
        String path = Objects.requireNonNullElse(exchange.getRequestURI().getPath(), "");
        String method = path.equals("/jobs") ? "POST" : "GET";
        try {
            if (!exchange.getRequestMethod().equals(method)) {
                exchange.getResponseHeaders().set("Allow", method);
                reply(exchange, 405, "use " + method);
            } else if (path.equals("/health")) {
                // A rank that is down fails only some requests, and on every instance alike, so it is no reason to
                // leave.
                reply(exchange, 200, "ok");
            } else if (path.equals("/jobs")) {
                submit(exchange);
            } else {
                Result result = path.startsWith("/jobs/") ? results.get(path.substring("/jobs/".length())) : null;
                reply(exchange, result == null ? 404 : result.status, result == null ? "not found" : result.text);
            }
        } catch (PgasException unavailableOrFull) {
            System.err.println(unavailableOrFull.getMessage());
            exchange.getResponseHeaders().set("Retry-After", "1");
            reply(exchange, 503, "the store is unavailable or full; try again");
        } catch (CharacterCodingException malformed) {
            reply(exchange, 400, "the text must be UTF-8");
        } finally {
            exchange.close();
        }
    }

    private void submit(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readNBytes(MOST_BODY_BYTES + 1);
        if (body.length > MOST_BODY_BYTES) {
            reply(exchange, 413, "a text has at most " + MOST_BODY_BYTES + " bytes");
            return;
        }
        String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        long now = System.currentTimeMillis();
        Quota quota = Objects.requireNonNull(quotas.merge(
                exchange.getRemoteAddress().getAddress().getHostAddress(),
                new Quota(now + WINDOW.toMillis(), 1),
                (old, fresh) -> old.expires <= now ? fresh : new Quota(old.expires, old.used + 1)));
        if (quota.used > options.limit) {
            exchange.getResponseHeaders().set("Retry-After", Long.toString(Math.ceilDiv(quota.expires - now, 1000)));
            reply(exchange, 429, "the limit is " + options.limit + " jobs a minute");
            return;
        }
        String id = UUID.randomUUID().toString();
        results.set(id, new Result(now + RETENTION.toMillis(), 202, "not finished yet"));
        jobs.submit(new Job(id, text));
        exchange.getResponseHeaders().set("Location", "/jobs/" + id);
        reply(exchange, 202, "/jobs/" + id);
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
        exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
        byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : (text + "\n").getBytes(UTF_8);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }

    /** The lease is short, so that a death is soon made up for, and is extended for as long as the work goes on. */
    private void work() throws InterruptedException {
        WorkQueue.Claim<Job> claim = jobs.take(LEASE);
        Job job = claim.job();
        System.out.println("started " + job.id + ", attempt " + claim.attempt());
        try {
            long step = LEASE.toMillis() / 4;
            for (long left = options.workMillis; left > 0; left -= step) {
                Thread.sleep(Math.min(left, step));
                if (!claim.extend(LEASE)) {
                    return;
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            claim.release();
            return;
        }
        // The result comes first: a death in between repeats the job, where the other order would lose it.
        long expires = System.currentTimeMillis() + RETENTION.toMillis();
        results.set(job.id, new Result(expires, 200, job.text.toUpperCase(Locale.ROOT)));
        claim.acknowledge();
    }

    /** Removes by key and value, which spares an entry that has been renewed meanwhile. */
    private void forgetExpired() throws InterruptedException {
        long now = System.currentTimeMillis();
        quotas.entrySet().stream()
                .filter(entry -> entry.getValue().expires <= now)
                .forEach(entry -> quotas.remove(entry.getKey(), entry.getValue()));
        results.entrySet().stream()
                .filter(entry -> entry.getValue().expires <= now)
                .forEach(entry -> results.remove(entry.getKey(), entry.getValue()));
        Thread.sleep(WINDOW);
    }

    private interface Chore {
        void run() throws InterruptedException;
    }

    /** Runs a chore until the thread is interrupted, and outlasts ranks that are down. */
    private static void repeat(Chore chore) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                try {
                    chore.run();
                } catch (PgasException unavailableOrFull) {
                    System.err.println(unavailableOrFull.getMessage());
                    Thread.sleep(LEASE);
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }

    private static HttpServer listen(String host, int port) {
        try {
            return HttpServer.create(new InetSocketAddress(InetAddress.getAllByName(host)[0], port), 0);
        } catch (IOException | IllegalArgumentException failure) {
            throw new IllegalArgumentException(
                    "cannot listen on " + host + " port " + port + "; choose another --host or --port", failure);
        }
    }

    private static Options parse(String[] arguments) {
        Map<String, String> values = new HashMap<>(
                Map.of("--host", "127.0.0.1", "--port", "8080", "--limit", "10", "--work-millis", "1000"));
        for (int index = 0; index < arguments.length; index += 2) {
            String name = arguments[index];
            String value = index + 1 < arguments.length ? arguments[index + 1] : "";
            if (values.put(name, value) == null || !value.matches(name.equals("--host") ? ".+" : "\\d{1,9}")) {
                System.err.println("cannot use " + name + " " + value
                        + "; the options are --host ADDRESS, --port N, --limit N and --work-millis N");
                System.exit(2);
            }
        }
        return new Options(
                Objects.requireNonNull(values.get("--host")),
                Integer.parseInt(Objects.requireNonNull(values.get("--port"))),
                Integer.parseInt(Objects.requireNonNull(values.get("--limit"))),
                Integer.parseInt(Objects.requireNonNull(values.get("--work-millis"))));
    }
}
