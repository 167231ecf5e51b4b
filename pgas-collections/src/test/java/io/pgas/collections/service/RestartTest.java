package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.onceRefused;
import static io.pgas.collections.service.InProcessService.queueOn;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalQueue;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RestartTest {
    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void namedDataOutlivesItsRankAndSegmentsDoNot(RouteKind route) {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            Pgas owner = service.rank(1);
            GlobalQueue<Long> queue = queueOn(peer, 1);
            queue.add(7L);
            assertEquals(route, peer.routeKind(1));
            GlobalPtr old = owner.attach(8).pointer();
            owner.close();

            Pgas next = service.rank(1);
            next.attach(8);
            assertEquals(7L, onceBack(queue::peek));
            assertEquals(List.of(7L), List.copyOf(queueOn(next, 1)));
            assertThrows(InvalidPointerException.class, () -> peer.memory().getLong(old));
            assertThrows(InvalidPointerException.class, () -> next.memory().getLong(old));
        }
    }

    @Test
    void mappedPeersCarryOnWhileTheOwnerIsDownEvenIfTheyComeLater() {
        try (InProcessService service = new InProcessService(3, RouteKind.MAPPED)) {
            Pgas owner = service.rank(1);
            GlobalQueue<Long> early = queueOn(service.rank(0), 1);
            kill(owner);
            early.add(1L);
            queueOn(service.rank(2), 1).add(2L);
            queueOn(service.client(), 1).add(3L);
            assertEquals(List.of(1L, 2L, 3L), List.copyOf(queueOn(service.rank(1), 1)));
        }
    }

    @Test
    void aRankThatIsDownFailsOnlyTheCallsToItAndSaysSoAtOnce() {
        try (InProcessService service = new InProcessService(3, RouteKind.AERON)) {
            service.rank(0);
            Pgas closed = service.rank(1);
            Pgas killed = service.rank(2);
            Pgas client = service.client();
            List<GlobalQueue<Long>> queues = List.of(queueOn(client, 0), queueOn(client, 1), queueOn(client, 2));
            closed.close();
            kill(killed);

            assertEquals(
                    Outcome.NOT_APPLIED,
                    onceRefused(queues.get(1)::peek, "has closed").outcome());
            assertEquals(2, onceRefused(queues.get(2)::peek, "nothing listens").rank());
            assertEquals(
                    Outcome.NOT_APPLIED,
                    assertThrows(RankUnavailableException.class, queues.get(2)::peek)
                            .outcome());
            assertTrue(queues.get(0).add(1L));
        }
    }

    @Test
    void aRankThatClosesUnderLoadLeavesNoOutcomeUnknown() {
        try (InProcessService service = new InProcessService(2, RouteKind.AERON)) {
            Pgas caller = service.rank(0);
            Pgas owner = service.rank(1);
            GlobalQueue<Long> queue = queueOn(caller, 1);
            LongAdder added = new LongAdder();
            List<CompletableFuture<Outcome>> adders = IntStream.range(0, 32)
                    .mapToObj(_ -> CompletableFuture.supplyAsync(
                            () -> addUntilRefused(queue, added), Thread::startVirtualThread))
                    .toList();
            Await.until(() -> added.sum() > 500, () -> "the adders are under way");
            owner.close();

            adders.forEach(adder -> assertEquals(Outcome.NOT_APPLIED, adder.join()));
            assertEquals(added.sum(), queueOn(service.rank(1), 1).size());
        }
    }

    @Test
    void anOldSegmentsMemoryGoesBackButNotUnderAnAccessInProgress() {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            FormattedHeap heap =
                    (FormattedHeap) ((Cluster) service.rank(1)).route(0).heap();
            long bytes = 4 << 20;
            owner.attach(bytes);
            GlobalPtr inUse = owner.attach(bytes).pointer();
            Pgas next;
            GlobalPtr[] fresh = new GlobalPtr[2];
            try (SegmentAccess.Pin access = heap.access().pin(inUse.bits(), bytes, 8)) {
                heap.memory().putLongVolatile(access.address(), 41);
                kill(owner);
                next = service.rank(0);
                assertEquals(1, heap.reservedBytes() / bytes);
                Arrays.setAll(fresh, _ -> next.attach(bytes).pointer());
                assertEquals(41, heap.memory().getAndAddLong(access.address(), 1));
            }
            for (GlobalPtr pointer : fresh) {
                assertEquals(0, next.memory().getLong(pointer));
            }
            Await.until(() -> heap.reservedBytes() / bytes == 2, () -> "only the new segments hold memory");
        }
    }

    @Test
    void aWrongStartIsRefusedWithTheHeapUntouched() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            queueOn(owner, 0).add(7L);
            assertRefused(service, _ -> {}, "rank 0 is already running");
            owner.close();
            for (int round = 0; round < 2; round++) {
                assertRefused(service, config -> config.size(3), "has 2 ranks");
                assertRefused(service, config -> config.mode(PgasConfig.Mode.JOB), "holds a service");
                setFormat(service.heapFile(0), HeapHeader.FORMAT + 1);
                assertRefused(service, _ -> {}, "heap format " + (HeapHeader.FORMAT + 1));
                setFormat(service.heapFile(0), HeapHeader.FORMAT);
                // The second round has the heap alone, as if restored from a copy.
                Files.delete(service.heapFile(0).resolveSibling("roster"));
            }
            assertEquals(7L, queueOn(service.rank(0), 0).peek());
        }
    }

    @Test
    void listenersHearOfEachChangeInOrderAndMayCallTheCluster() throws InterruptedException {
        for (RouteKind route : List.of(RouteKind.MAPPED, RouteKind.AERON)) {
            try (InProcessService service = new InProcessService(2, route)) {
                Pgas seed = service.rank(0);
                Pgas watched = service.rank(1);
                Pgas client = service.client();
                GlobalPtr word = seed.attach(8).pointer();
                BlockingQueue<String> heard = new LinkedBlockingQueue<>();
                client.addMembershipListener(event -> {
                    if (!event.isUp()) {
                        throw new IllegalStateException("a faulty listener does not stop the others");
                    }
                });
                client.addMembershipListener(event -> {
                    if (event.rank() == 1) {
                        client.memory().getLong(word);
                        heard.add((event.isUp() ? "up " : "down ") + event.incarnation());
                    }
                });
                assertEquals("up 1", heard.take());
                kill(watched);
                assertEquals("down 1", heard.take());
                service.rank(1);
                assertEquals("up 2", heard.take());
            }
        }
    }

    @Test
    void aServiceHasNoCollectives() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            assertTrue(assertThrows(UnsupportedOperationException.class, service.rank(0)::barrier)
                    .getMessage()
                    .contains("a service has no collectives"));
        }
    }

    private static Outcome addUntilRefused(GlobalQueue<Long> queue, LongAdder added) {
        try {
            while (true) {
                queue.add(1L);
                added.increment();
            }
        } catch (RankUnavailableException closed) {
            return closed.outcome();
        }
    }

    private static void assertRefused(InProcessService service, Consumer<PgasConfig.Builder> mistake, String text)
            throws IOException {
        byte[] before = controlPages(service.heapFile(0));
        String message = assertThrows(PgasException.class, () -> service.rank(0, mistake))
                .getMessage();
        assertTrue(message.contains(text), message);
        assertArrayEquals(before, controlPages(service.heapFile(0)));
    }

    private static byte[] controlPages(Path heap) throws IOException {
        try (InputStream bytes = Files.newInputStream(heap)) {
            return bytes.readNBytes((int) HeapHeader.CONTROL_BYTES);
        }
    }

    private static void setFormat(Path heap, long format) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(heap.toFile(), "rw")) {
            file.seek(Long.BYTES);
            file.write((int) format);
        }
    }
}
