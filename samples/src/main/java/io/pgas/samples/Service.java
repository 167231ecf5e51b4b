package io.pgas.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.LockLostException;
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

/** An HTTP service that turns texts into capitals, slowly. Any instance takes any request, and finishes the job of one that is killed. */
public final class Service {
    private record Job(String id, String text) {}

    private record Result(int status, String text) {}

    private record Options(String host, int port, int limit, int workMillis) {}

    private interface Chore {
        void run() throws InterruptedException;
    }

    private static final int MOST_BODY_BYTES = 4096;
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final Duration RETENTION = Duration.ofMinutes(10);
    private static final Duration LEASE = Duration.ofSeconds(2);

    private final Options options;
    private final GlobalMap<String, Long> quotas;
    private final GlobalMap<String, Result> results;
    private final WorkQueue<Job> jobs;
    private final GlobalTopic<String> news;
    private final GlobalLock leadership;

    private Service(Pgas pgas, Options options) {
        this.options = options;
        quotas = GlobalMap.builder(pgas, "quotas", Codec.STRING, Codec.LONG)
                .expireAfterWrite(WINDOW)
                .open();
        results = GlobalMap.open(pgas, "results", Codec.STRING, Codec.ofRecord(Result.class));
        jobs = WorkQueue.builder(pgas, "jobs", Codec.ofRecord(Job.class))
                .maxAttempts(3)
                .open();
        news = GlobalTopic.open(pgas, "news", Codec.STRING);
        leadership = GlobalLock.open(pgas, "leadership");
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
        service.news.subscribe(System.out::println);
        HttpServer server = listen(options.host, options.port == 0 ? 0 : options.port + Math.max(pgas.rank(), 0));
        server.createContext("/", service::handle);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        ExecutorService background = Executors.newVirtualThreadPerTaskExecutor();
        background.execute(() -> repeat(service::lead));
        for (int worker = 0; worker < 4; worker++) {
            background.execute(() -> repeat(service::work));
        }
        server.start();

        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            server.stop(5);
            background.shutdownNow();
            background.close();
            pgas.close();
            Runtime.getRuntime().halt(0); // A JVM that a signal ends would report failure.
        }));
        String host = options.host.contains(":") ? "[" + options.host + "]" : options.host;
        int port = server.getAddress().getPort();
        System.out.println("POST a text to http://" + host + ":" + port + "/jobs");
    }

    private void handle(HttpExchange exchange) throws IOException {
        String path = Objects.requireNonNullElse(exchange.getRequestURI().getPath(), "");
        String method = path.equals("/jobs") ? "POST" : "GET";
        try {
            if (!exchange.getRequestMethod().equals(method)) {
                exchange.getResponseHeaders().set("Allow", method);
                reply(exchange, 405, "use " + method);
            } else if (path.equals("/health")) {
                reply(exchange, 200, "ok"); // A rank that is down affects all instances alike.
            } else if (path.equals("/jobs")) {
                submit(exchange);
            } else {
                Result result = results.getOrDefault(path, new Result(404, "not found"));
                reply(exchange, result.status, result.text);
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
        String caller = exchange.getRemoteAddress().getAddress().getHostAddress();
        quotas.putIfAbsent(caller, 0L, WINDOW); // Adding keeps an entry's own deadline.
        if (quotas.addAndGet(caller, 1) > options.limit) {
            exchange.getResponseHeaders().set("Retry-After", Long.toString(WINDOW.toSeconds()));
            reply(exchange, 429, "the limit is " + options.limit + " jobs a minute");
            return;
        }
        Job job = new Job("/jobs/" + UUID.randomUUID(), text);
        results.set(job.id, new Result(202, "not finished yet"), RETENTION);
        jobs.submit(job);
        exchange.getResponseHeaders().set("Location", job.id);
        reply(exchange, 202, job.id);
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
        System.out.println("started " + claim.job().id + ", attempt " + claim.attempt());
        try {
            for (long left = options.workMillis; left > 0 && claim.extend(LEASE); left -= 500) {
                Thread.sleep(Math.min(left, 500));
            }
        } catch (InterruptedException stopping) {
            claim.resubmit();
            throw stopping;
        }
        if (claim.job().text.isBlank()) { // Stands for any failure that might pass.
            claim.release(Duration.ofMillis(250L << claim.attempt()));
        } else {
            finish(claim, new Result(200, claim.job().text.toUpperCase(Locale.ROOT)));
        }
    }

    /** One instance at a time answers for the jobs that have used up their attempts. */
    private void lead() throws InterruptedException {
        leadership.lockInterruptibly();
        try {
            finish(jobs.deadLetters().take(LEASE), new Result(500, "failed three times"));
        } finally {
            leadership.unlock();
        }
    }

    /** The result comes first: a death in between repeats the job, where the other order would lose it. */
    private void finish(WorkQueue.Claim<Job> claim, Result result) {
        results.set(claim.job().id, result, RETENTION);
        news.publish("finished " + claim.job().id + " with " + result.status);
        claim.acknowledge();
    }

    /** Runs a chore until the thread is interrupted, and outlasts ranks that are down. */
    private static void repeat(Chore chore) {
        try {
            while (!Thread.currentThread().isInterrupted()) {
                try {
                    chore.run();
                } catch (PgasException | LockLostException passing) {
                    System.err.println(passing.getMessage());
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
        Map<String, String> values = new HashMap<>();
        for (int index = 0; index < arguments.length; index += 2) {
            String option = arguments[index] + " " + (index + 1 < arguments.length ? arguments[index + 1] : "");
            if (!option.matches("--host .+|--(port|limit|work-millis) \\d{1,9}")) {
                System.err.println("cannot use " + option
                        + "; the options are --host ADDRESS, --port N, --limit N and --work-millis N");
                System.exit(2);
            }
            values.put(arguments[index], arguments[index + 1]);
        }
        return new Options(
                values.getOrDefault("--host", "127.0.0.1"),
                Integer.parseInt(values.getOrDefault("--port", "8080")),
                Integer.parseInt(values.getOrDefault("--limit", "10")),
                Integer.parseInt(values.getOrDefault("--work-millis", "1000")));
    }
}
