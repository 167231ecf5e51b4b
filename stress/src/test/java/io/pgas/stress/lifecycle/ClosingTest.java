package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.NonBlocking;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.stress.peer.Party;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Where the timeout is an hour, a close that leaned on it would fail the test. */
@Tag("processes")
class ClosingTest {
    private static final int JOBS = 4;

    /** Of seven ranks, 1 to 4 wait for rank 0 when they close, and 5 and 6 for rank 1. */
    static final List<Set<Integer>> LOSSES = List.of(Set.of(0), Set.of(1), Set.of(0, 1, 6));

    @ParameterizedTest
    @MethodSource("io.pgas.testing.Layout#all")
    void ranksCloseInRandomOrderWithOperationsInFlightAndEveryOneEnds(Layout layout) {
        try (Ranks ranks = new Ranks(3, layout).env("PGAS_TIMEOUT", "1h")) {
            ranks.program(BusyCloser.class).startAll();
            ranks.awaitSuccess();
            assertEquals(Collections.nCopies(3 * JOBS, "closed"), ranks.output());
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void closeEndsWhenTheRankThatItWaitsForIsKilled(RouteKind route) {
        try (Party party = Party.withTimeout(route, Duration.ofHours(1))) {
            party.pgas().memory().getLong(party.peer().attach(8));
            CompletableFuture<Void> closing = Threads.start(party.pgas()::close);
            party.peer().process().pause();
            assertFalse(closing.isDone());
            party.peer().process().kill();
            Threads.finish(closing);
        }
    }

    @ParameterizedTest
    @FieldSource("LOSSES")
    void theOthersCloseAndRemoveTheFilesWhicheverRanksAreLost(Set<Integer> lost) {
        try (Scratch heaps = Scratch.inSharedMemory()) {
            closeWithout(lost, config -> config.directory(heaps.path()).hosts(2).timeout(Duration.ofHours(1)));
            assertEquals(List.of(), heaps.contents());
        }
    }

    @Test
    @Tag("slow")
    void ranksOnOtherHostsAreGivenUpAtTheDeadline() throws IOException {
        String seed;
        try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            seed = "127.0.0.1:" + free.getLocalPort();
        }
        try (Scratch heaps = Scratch.inSharedMemory()) {
            AtomicInteger hosts = new AtomicInteger();
            closeWithout(
                    Set.of(0, 1),
                    config -> config.directory(heaps.path().resolve("host" + hosts.getAndIncrement()))
                            .seeds(List.of(seed))
                            .timeout(Duration.ofSeconds(2)));
            assertEquals(hosts.get(), heaps.contents().size(), "only the hosts' empty directories are left");
        }
    }

    @Test
    void ranksThatNeverStartedShareOneDeadline() {
        try (Scratch heaps = Scratch.inSharedMemory()) {
            PgasConfig.Builder config = PgasConfig.builder().directory(heaps.path());
            Pgas.join(config.size(1024).rank(7).timeout(Duration.ofMillis(300)).build())
                    .close();
            assertEquals(List.of(), heaps.contents());
        }
    }

    private static void closeWithout(Set<Integer> lost, Consumer<PgasConfig.Builder> configure) {
        try (LocalCluster cluster = LocalCluster.start(7, configure)) {
            cluster.run(Pgas::barrier);
            cluster.run(pgas -> {
                if (lost.contains(pgas.rank())) {
                    ((RunningRank) pgas).halt();
                } else {
                    pgas.close();
                }
            });
        }
    }

    /** Runs several jobs of one name in a row, closing each at a random moment under threads that are using every rank. */
    static final class BusyCloser {
        private static final int BYTES = 200_000;

        public static void main(String[] arguments) {
            for (int job = 0; job < JOBS; job++) {
                Pgas pgas = Pgas.join();
                MemorySegment bytes = MemorySegment.ofArray(new byte[BYTES]);
                List<CompletableFuture<Void>> users = new ArrayList<>();
                NonBlocking started = pgas.memory().nonBlocking();
                Queue<CompletableFuture<Long>> racing = new ConcurrentLinkedQueue<>();
                List<GlobalPtr> segments = pgas.allGather(pgas.attach(BYTES).pointer());
                for (GlobalPtr segment : segments) {
                    users.add(repeatUntilClosed(() -> racing.add(started.getAndAddLong(segment, 1))));
                    users.add(repeatUntilClosed(() -> pgas.memory().getAndAddLong(segment, 1)));
                    users.add(repeatUntilClosed(() -> pgas.memory().put(segment, bytes)));
                }
                users.add(repeatUntilClosed(() -> pgas.attach(BYTES).close()));
                LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(40_000_000));
                List<CompletableFuture<Long>> earlier =
                        segments.stream().map(started::getLong).toList();
                pgas.close();
                earlier.forEach(future -> assertEquals(Future.State.SUCCESS, future.state()));
                users.forEach(Threads::finish);
                assertTrue(racing.stream().allMatch(Future::isDone), "a future outlived close");
                IO.println("closed");
            }
        }

        private static CompletableFuture<Void> repeatUntilClosed(Runnable operation) {
            return Threads.start(() -> assertThrows(IllegalStateException.class, () -> {
                while (true) {
                    operation.run();
                }
            }));
        }
    }
}
