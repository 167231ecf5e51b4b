package io.pgas.cli.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.cli.replicated.Pods.Pod;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Starts processes from the manifests' own commands and variables. */
@Tag("processes")
@Tag("slow")
class DeployTest {
    @Test
    void theHoldersBecomeReadyAndTheMinorityOfAPartitionRefuses() throws IOException {
        try (Pods pods = new Pods(4)) {
            List<Pod> holders = new ArrayList<>();
            for (int index = 0; index < 3; index++) {
                holders.add(pods.add("holders.yaml", "StatefulSet", index));
            }
            Pod web = pods.add("clients.yaml", "Deployment", 0);
            holders.stream().map(Pod::start).toList().forEach(holder -> holder.awaitLine("joined"));
            holders.forEach(holder -> holder.awaitProbe("readinessProbe", 200));
            Child sample = web.start();
            Child minority = holders.get(0).startBeside(Caller.class);
            Child majority = holders.get(1).startBeside(Caller.class);
            assertEquals("null", ask(minority, "put before"));
            assertEquals("before", ask(minority, "get"));
            Await.until(() -> sample.output().toString().contains("8080"), sample::transcript);
            sample.kill();

            pods.network().isolate(0);
            assertEquals("before", ask(majority, "put during"));
            assertEquals("refused", ask(minority, "get"));
            assertEquals("refused", ask(minority, "put lost"));
            holders.get(0).awaitProbe("readinessProbe", 503);
            holders.get(0).awaitProbe("livenessProbe", 200);
            holders.get(1).awaitProbe("readinessProbe", 200);

            pods.network().heal();
            holders.get(0).awaitProbe("readinessProbe", 200);
            assertEquals("during", ask(minority, "get"));
        }
    }

    @Test
    void theJobRunsToItsEnd() throws IOException {
        try (Pods pods = new Pods(2)) {
            List<Pod> ranks = List.of(pods.add("job.yaml", "Job", 0), pods.add("job.yaml", "Job", 1));
            List<Child> started = ranks.stream().map(Pod::start).toList();
            started.forEach(Child::awaitSuccess);
            assertTrue(
                    started.getFirst().output().toString().contains("{OWN=1, AERON=1}"),
                    started.getFirst().transcript());
        }
    }

    private static String ask(Child caller, String request) {
        caller.send(request);
        return caller.awaitLine("answer");
    }

    /** Answers "get" and "put VALUE", all on one key. */
    public static final class Caller {
        private Caller() {}

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                var map = GlobalMap.open(pgas, "partitioned", Codec.STRING, Codec.STRING);
                for (String line = IO.readln(); line != null; line = IO.readln()) {
                    try {
                        IO.println("answer "
                                + (line.equals("get")
                                        ? map.get("key")
                                        : map.put("key", line.substring("put ".length()))));
                    } catch (RankUnavailableException refused) {
                        IO.println("answer refused");
                    }
                }
            }
        }
    }
}
