package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.stress.peer.Party;
import io.pgas.testing.Await;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Ranks;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("processes")
class CrowdedHostTest {
    private static final int RANKS = 16;

    /** Ranks that spun through their time slices would need minutes for so many. */
    private static final int ROUNDS = 2000;

    @Test
    @Tag("slow")
    void sixteenProcessesOnTwoCoresFinish() throws IOException {
        Needs.programs("taskset");
        try (Ranks ranks = new Ranks(RANKS, Layout.SHM)) {
            ranks.program(Rounds.class)
                    .prefix(List.of("taskset", "--cpu-list", twoCores()))
                    .startAll();
            ranks.awaitSuccess();
            assertEquals(Collections.nCopies(RANKS, Integer.toString(RANKS * ROUNDS)), ranks.output());
        }
    }

    @Test
    void sixteenRanksOverAeronFinish() {
        try (LocalCluster cluster = LocalCluster.start(RANKS, RouteKind.AERON)) {
            cluster.run(pgas -> assertEquals(RANKS * 50, Rounds.addAndMeet(pgas, 50)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aRankThatWaitsForAnotherSleeps(RouteKind route) throws InterruptedException {
        try (Party party = Party.over(route)) {
            party.peer().tell("barrier");
            party.pgas().barrier();
            CompletableFuture<Thread> waiter = new CompletableFuture<>();
            CompletableFuture<Void> waiting = Threads.start(() -> {
                waiter.complete(Thread.currentThread());
                party.pgas().barrier();
            });
            Duration watched = Duration.ofMillis(500);
            Thread.sleep(watched);
            long used = ManagementFactory.getThreadMXBean()
                    .getThreadCpuTime(waiter.join().threadId());
            assertTrue(used >= 0 && used < watched.toNanos() / 10, "the waiter used " + Duration.ofNanos(used));
            party.peer().tell("barrier");
            Await.until(waiting::isDone, () -> "the waiter wakes");
            Threads.finish(waiting);
        }
    }

    /** Returns the first two of the cores that this process may use. */
    private static String twoCores() throws IOException {
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list"))
                .findFirst()
                .orElseThrow();
        return Stream.of(allowed.replaceAll(".*\\s", "").split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMap(ends -> IntStream.rangeClosed(
                                Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .mapToObj(Integer::toString))
                .limit(2)
                .collect(Collectors.joining(","));
    }

    static final class Rounds {
        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                IO.println(addAndMeet(pgas, ROUNDS));
            }
        }

        static long addAndMeet(Pgas pgas, int rounds) {
            GlobalPtr counter = pgas.broadcast(0, pgas.attach(8).pointer());
            for (int round = 0; round < rounds; round++) {
                pgas.memory().getAndAddLong(counter, 1);
                pgas.barrier();
            }
            return pgas.memory().getLong(counter);
        }
    }
}
