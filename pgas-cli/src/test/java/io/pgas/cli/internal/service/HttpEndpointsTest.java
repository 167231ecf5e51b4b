package io.pgas.cli.internal.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.Http;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.internal.route.Completion;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Ports;
import io.pgas.testing.Scratch;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpEndpointsTest {
    @ParameterizedTest
    @ValueSource(strings = {"", ":9400", "localhost", "65536", "-1", "::1:9400", "http://localhost:9400"})
    void aBadAddressIsAMistake(String address) {
        assertThrows(UsageException.class, () -> new HttpEndpoints(address));
    }

    @Test
    @Tag("slow")
    void aHolderIsLiveUnlessItsNetworkIsStuck() {
        String seed = "127.0.0.1:" + Ports.free();
        CompletableFuture<Boolean> stuck = new CompletableFuture<>();
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (Scratch scratch = Scratch.inSharedMemory();
                HttpEndpoints http = new HttpEndpoints("localhost:0");
                RunningRank holder = join(scratch, seed, 0);
                RunningRank peer = join(scratch, seed, 1)) {
            assertEquals(new Http(200, "starting\n"), Http.get(http.url() + "/live"));
            assertEquals(new Http(503, "starting\n"), Http.get(http.url() + "/ready"));
            http.onJoined(holder);
            Http.await(http.url() + "/ready", 200);

            // A completion runs in the network's loop.
            holder.route(peer.rank()).post(16, ByteBuffer.allocate(0), new Completion() {
                @Override
                public void succeeded(ByteBuffer reply) {
                    stuck.complete(true);
                    released.join();
                }

                @Override
                public void failed(RuntimeException failure) {
                    succeeded(ByteBuffer.allocate(0));
                }
            });
            try {
                stuck.join();
                assertEquals(new Http(503, "the network of rank 0 does not respond\n"), Http.get(http.url() + "/live"));
            } finally {
                released.complete(true);
            }
            Http.await(http.url() + "/live", 200);

            http.onStopping();
            assertEquals(new Http(200, "stopping\n"), Http.get(http.url() + "/live"));
            assertEquals(new Http(503, "stopping\n"), Http.get(http.url() + "/ready"));
        }
    }

    private static RunningRank join(Scratch scratch, String seed, int rank) {
        return (RunningRank) Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster("shop")
                .directory(scratch.path().resolve("host-" + rank))
                .seeds(List.of(seed))
                .size(2)
                .rank(rank)
                .build());
    }
}
