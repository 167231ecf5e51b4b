package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.cli.Http;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import io.pgas.internal.ordered.Survey;
import io.pgas.testing.Await;
import io.pgas.testing.Surveys;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The probes, the metrics and the commands on structures, while a replicated service loses a holder and gets it back. */
@Tag("processes")
@Tag("slow")
class WatchingTest {
    @Test
    void onlyTheHolderThatIsBehindIsNotReady() {
        try (Holders holders = new Holders()) {
            IntStream.range(0, 3).forEach(rank -> Http.await(holders.url(rank, "/ready"), 200));
            Pgas client = holders.client();
            GlobalQueue.open(client, "orders", Codec.LONG).addAll(List.of(1L, 2L));
            String status = holders.output("status", "--json");
            assertTrue(status.contains("\"entries\": 2, \"hits\": 0"), status);

            holders.holder(2).pause();
            assertTrue(ClusterUsage.of(client, Duration.ofMillis(200))
                    .missingRanks()
                    .contains(2));
            assertEquals("{\"value\":1}\n{\"value\":2}", holders.output("dump", "orders", "--timeout", "60s"));
            holders.kill(2);
            Http.await(holders.url(0, "/ready"), 200);
            Http.await(holders.url(1, "/ready"), 200);
            List<String> expected = List.of(
                    "pgas_cluster_ready 0",
                    "pgas_holder_up{holder=\"2\"} 0",
                    "pgas_structure_entries{kind=\"queue\",name=\"orders\"} 2");
            Await.until(
                    () -> Http.get(holders.url(0, "/metrics"))
                            .body()
                            .lines()
                            .toList()
                            .containsAll(expected),
                    () -> "the metrics have " + expected);
            String table = holders.output("status");
            assertTrue(table.contains("IN SYNC ON  AWAITED ON  SHARDS\n0,1         2           0,1,2,3,"), table);
            String json = holders.output("status", "--json");
            assertTrue(json.contains("\"awaited\": [2]}"), json);

            // A rolling restart stops the next holder as soon as this one is ready.
            holders.wipe(2);
            holders.start(2);
            Http.await(holders.url(2, "/ready"), 200);
            Survey survey = Surveys.take(client);
            assertTrue(
                    survey.shards().stream().allMatch(shard -> shard.members().size() == 3), survey::toString);
            assertEquals(
                    List.of(),
                    IntStream.range(0, 32)
                            .filter(shard -> !survey.inSync(shard).contains(2))
                            .boxed()
                            .toList());

            assertEquals("destroyed the queue \"orders\"", holders.output("destroy", "orders"));
            assertEquals(List.of(), ClusterUsage.of(client).structures());
        }
    }
}
