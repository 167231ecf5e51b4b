package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class ServeHttpTest {
    @Test
    void aRankServesMetricsAndProbesBesideStuckScrapers() throws IOException {
        try (Scratch scratch = Scratch.inSharedMemory();
                Child rank = serve(scratch, "0")) {
            String url = rank.awaitLine("listening on");
            assertTrue(url.startsWith("http://127.0.0.1:"), url);
            int port = URI.create(url).getPort();
            assertEquals("ready\n", Http.await(url + "/ready", 200).body());
            try (Pgas client = Pgas.join(PgasConfig.builder()
                            .client()
                            .cluster("shop")
                            .directory(scratch.path())
                            .build());
                    Socket halfSent = new Socket(InetAddress.getLoopbackAddress(), port);
                    Socket neverRead = new Socket(InetAddress.getLoopbackAddress(), port)) {
                GlobalQueue.open(client, "a\"} 1\n\\\u00e9", Codec.LONG).addAll(List.of(1L, 2L));
                halfSent.getOutputStream().write("GET /metrics HT".getBytes(StandardCharsets.US_ASCII));
                neverRead.getOutputStream().write("GET /metrics HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII));

                assertEquals(new Http(200, "live\n"), Http.get(url + "/live"));
                assertEquals(404, Http.get(url + "/lively").status());
                List<String> metrics = Http.get(url + "/metrics").body().lines().toList();
                List<String> expected = List.of(
                        "pgas_structure_entries{kind=\"queue\",name=\"a\\\"} 1\\n\\\\\u00e9\"} 2",
                        "# TYPE pgas_structure_hits_total counter",
                        "pgas_holder_up{holder=\"0\"} 1",
                        "pgas_cluster_ready 1");
                assertTrue(metrics.containsAll(expected), String.join("\n", metrics));
                // The others were answered while this one was still waited for.
                halfSent.getOutputStream().write("TP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII));
                assertEquals('H', halfSent.getInputStream().read());

                try (Scratch other = Scratch.inSharedMemory();
                        Child rival = serve(other, Integer.toString(port))) {
                    assertTrue(
                            rival.awaitFailure().contains("cannot listen for HTTP on 127.0.0.1:" + port),
                            rival::transcript);
                    assertEquals(List.of(), other.contents());
                }
                rank.signal("TERM");
                rank.awaitSuccess();
            }
        }
    }

    private static Child serve(Scratch scratch, String http) {
        return Child.start(
                "serve",
                Installation.command(
                        "serve", "--cluster", "shop", "--dir", scratch.path().toString(), "--http", http));
    }
}
