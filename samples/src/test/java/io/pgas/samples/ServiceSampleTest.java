package io.pgas.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.GlobalLock;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The instances are client processes, one mapped and one over Aeron, of a service whose only rank is the test. */
@Tag("processes")
class ServiceSampleTest {
    @AutoClose
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    @Test
    void instancesShareTheLimitAndFinishEachOthersJobs() {
        try (Ranks ranks = new Ranks(1, Layout.AUTO)) {
            Child survivor;
            URI second;
            try (Pgas holder = Pgas.join(PgasConfig.builder()
                    .cluster(ranks.cluster())
                    .directory(ranks.heaps().path())
                    .mode(PgasConfig.Mode.SERVICE)
                    .transport(PgasConfig.Transport.AERON)
                    .size(1)
                    .rank(0)
                    .build())) {
                Child victim = start(ranks, "shm", 600_000);
                URI first = URI.create(victim.awaitLine("POST a text to"));
                assertEquals("127.0.0.1", first.getHost());
                String job = post(first, "<b>é</b>".getBytes(UTF_8)).body().strip();
                victim.awaitLine("started");
                Await.until(GlobalLock.open(holder, "leadership")::isLocked, () -> "the first instance leads");
                assertEquals(202, get(first.resolve(job)).statusCode());

                survivor = start(ranks, "aeron", 0);
                second = URI.create(survivor.awaitLine("POST a text to"));
                String failing =
                        post(second, " ".repeat(4096).getBytes(UTF_8)).body().strip();
                assertRetryLater(429, post(first, new byte[1]));
                victim.kill();
                assertRetryLater(429, post(second, new byte[1]));
                assertRefusesBadRequests(second);

                awaitOutput(survivor, "finished " + job + " with 200");
                HttpResponse<String> result = get(second.resolve(job));
                assertEquals("<B>É</B>\n", result.body());
                assertEquals(
                        "text/plain; charset=utf-8",
                        result.headers().firstValue("Content-Type").orElseThrow());

                // The victim led, so this also shows that its lock has passed on.
                awaitOutput(survivor, "finished " + failing + " with 500");
                assertEquals(
                        "failed three times\n", get(second.resolve(failing)).body());
                assertTrue(survivor.output().contains("started " + failing + ", attempt 3"));
                assertFalse(survivor.output().contains("started " + failing + ", attempt 4"));
            }

            assertRetryLater(503, post(second, new byte[1]));
            assertEquals(200, get(second.resolve("/health")).statusCode());
            survivor.signal("TERM");
            survivor.awaitSuccess();
        }
    }

    private static void awaitOutput(Child instance, String line) {
        Await.until(() -> instance.output().contains(line), () -> line + "\n" + instance.transcript());
    }

    private void assertRefusesBadRequests(URI jobs) {
        assertEquals(413, post(jobs, new byte[4097]).statusCode());
        assertEquals(400, post(jobs, new byte[] {-1}).statusCode());
        assertEquals(405, get(jobs).statusCode());
        assertEquals(404, get(jobs.resolve("/jobs/unheard-of")).statusCode());
    }

    private static void assertRetryLater(int status, HttpResponse<String> response) {
        assertEquals(status, response.statusCode());
        long seconds = response.headers().firstValueAsLong("Retry-After").orElseThrow();
        assertTrue(seconds >= 1 && seconds <= 60, "Retry-After: " + seconds);
    }

    private static Child start(Ranks ranks, String transport, int workMillis) {
        return ranks.program(
                        Service.class, "--port", "0", "--limit", "2", "--work-millis", Integer.toString(workMillis))
                .env("PGAS_TRANSPORT", transport)
                .startClient("the instance over " + transport);
    }

    private HttpResponse<String> post(URI uri, byte[] body) {
        return send(HttpRequest.newBuilder(uri).POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    private HttpResponse<String> get(URI uri) {
        return send(HttpRequest.newBuilder(uri));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) {
        return http.sendAsync(request.timeout(Await.PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
