package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasMetrics;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class MetricsTest {
    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    @Test
    void jmxShowsRequestsPeersAndMemoryUntilTheRankCloses() throws JMException {
        try (InProcessService service = new InProcessService(2, RouteKind.AERON)) {
            Pgas seed = service.rank(0);
            Pgas owner = service.rank(1);
            GlobalPtr word = owner.attach(1 << 20).pointer();
            ObjectName pattern = new ObjectName("io.pgas:type=Pgas,cluster=shop,rank=1,*");
            Await.until(() -> server.queryNames(pattern, null).size() == 1, () -> "the bean is registered");
            ObjectName name = server.queryNames(pattern, null).iterator().next();

            try (Pgas client = service.client()) {
                for (int call = 0; call < 25; call++) {
                    client.memory().getAndAddLong(word, 1);
                }
                assertEquals(25, client.metrics().getRequestsSent());
                assertEquals(25L, server.getAttribute(name, "RequestsServed"));
                assertTrue((long) server.getAttribute(name, "HeapReservedBytes") > 1 << 20);
                Await.until(() -> owner.metrics().getCallers() == 2, () -> "the seed and the client are callers");
            }
            Await.until(() -> owner.metrics().getCallers() == 1, () -> "the client is forgotten");

            InProcessService.kill(owner);
            assertEquals(Set.of(), server.queryNames(pattern, null));
            assertThrows(RankUnavailableException.class, () -> seed.memory().getLong(word));
            PgasMetrics metrics = seed.metrics();
            assertEquals(
                    List.of(1L, 1L, 1L),
                    List.of(metrics.getRanksUp(), metrics.getRanksDown(), metrics.getRequestsFailed()));
            assertTrue(metrics.getRetries() > 0);
        }
    }

    @Test
    void aKilledClientIsForgottenAndTheNextOneClearsItsFiles() {
        String seed = "127.0.0.1:" + Ports.free();
        try (Ranks ranks = new Ranks(1, Layout.AERON).env("PGAS_SEEDS", seed)) {
            PgasConfig.Builder config = PgasConfig.builder()
                    .mode(PgasConfig.Mode.SERVICE)
                    .cluster(ranks.cluster())
                    .directory(ranks.newHeapDirectory().path())
                    .seeds(List.of(seed))
                    .timeout(Duration.ofSeconds(1));
            try (Pgas holder = Pgas.join(config.build())) {
                Child client = ranks.program(Agent.class).startClient("client");
                Await.until(() -> holder.metrics().getCallers() == 1, () -> "the client has connected");
                client.kill();
                Await.until(() -> holder.metrics().getCallers() == 0, () -> "the client is forgotten");
                assertFalse(ranks.heaps().contents().isEmpty());
                Pgas.join(config.client().directory(ranks.heaps().path()).build())
                        .close();
                assertEquals(List.of(), ranks.heaps().contents());
            }
        }
    }
}
