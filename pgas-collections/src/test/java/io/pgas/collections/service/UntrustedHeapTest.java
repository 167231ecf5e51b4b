package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.onceRefused;
import static io.pgas.collections.service.InProcessService.queueOn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.collections.GlobalQueue;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What an operator is told of a heap that may be torn, and can do about it. */
class UntrustedHeapTest {
    private static final String UNTRUSTED = "cannot be trusted";
    private static final int FEATURES = 16;

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void theOperatorMayHaveItCheckedAndOpenedOnce(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            GlobalQueue<Long> queue = leaveUntrusted(service, peer, service.rank(1));
            String keep = refusal(() -> service.rank(1), UNTRUSTED) + "/keep";

            Pgas owner = service.rank(1, config -> config.acceptLoss(keep));
            assertEquals(7L, queueOn(owner, 1).peek());
            assertEquals(7L, onceBack(queue::peek));
            owner.close();
            owner = service.rank(1, config -> config.acceptLoss(keep));
            assertEquals(7L, onceBack(queue::peek));

            leaveUntrusted(service, peer, owner);
            assertNotEquals(
                    keep, refusal(() -> service.rank(1, config -> config.acceptLoss(keep)), UNTRUSTED) + "/keep");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void acceptingItsLossKeepsTheFile(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            leaveUntrusted(service, peer, service.rank(1));
            HeapImage untrusted = HeapImage.of(service.heapFile(1));
            String loss = refusal(() -> service.rank(1), UNTRUSTED);

            assertNull(queueOn(service.rank(1, config -> config.acceptLoss(loss)), 1)
                    .peek());
            assertNull(onceBack(() -> queueOn(peer, 1).peek()));
            Path aside = service.heapFile(1).resolveSibling("rank-1.heap.lost-" + loss.substring("1/".length()));
            assertEquals(untrusted, HeapImage.of(aside));
        }
    }

    @Test
    void nobodyMapsItWhileItsRankIsDown() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas owner = service.rank(1);
            leaveUntrusted(service, owner, owner);
            HeapImage untrusted = HeapImage.of(service.heapFile(1));
            String loss = refusal(() -> service.rank(1), UNTRUSTED);
            List<Pgas> members = List.of(service.rank(0), service.client());
            for (Pgas member : members) {
                assertThrows(RankUnavailableException.class, () -> member.routeKind(1));
                assertEquals(loss, refusal(() -> queueOn(member, 1), UNTRUSTED));
            }
            assertEquals(untrusted, HeapImage.of(service.heapFile(1)));

            service.rank(1, config -> config.acceptLoss(loss + "/keep"));
            members.forEach(member -> assertEquals(7L, queueOn(member, 1).peek()));
        }
    }

    @Test
    void aBrokenStructureIsRefusedDespiteTheOperatorsWordAndAHeapWithoutAMarkIsUntrusted() throws IOException {
        try (InProcessService service = new InProcessService(2, RouteKind.MAPPED)) {
            Pgas owner = service.rank(1);
            leaveUntrusted(service, owner, owner);
            Path heap = service.heapFile(1);
            HeapImage image = HeapImage.of(heap);
            ByteBuffer junk =
                    Wire.wrap("junk".repeat(HeapImage.ZEROS.capacity() / 4).getBytes(UTF_8));
            for (long offset : image.poolPages(1 << 20).keySet()) {
                HeapImage.patch(heap, Map.of(offset, junk));
            }
            HeapImage damaged = HeapImage.of(heap);
            String keep = refusal(() -> service.rank(1), UNTRUSTED) + "/keep";
            refusal(() -> service.rank(1, config -> config.acceptLoss(keep)), "has a damaged heap");
            assertEquals(damaged, HeapImage.of(heap));

            damaged.page(0).putLong(FEATURES, 0);
            damaged.moveTo(heap);
            Files.delete(heap.resolveSibling("roster"));
            String loss = refusal(() -> service.rank(1), UNTRUSTED);
            assertEquals(damaged, HeapImage.of(heap));
            service.rank(0);
            assertNull(queueOn(service.rank(1, config -> config.acceptLoss(loss)), 1)
                    .peek());
        }
    }

    /** Checks that a call is refused for that reason, and returns the loss that it offers to accept, without "/keep". */
    static String refusal(Executable call, String reason) {
        return loss(assertThrows(PgasException.class, call).getMessage(), reason);
    }

    static String loss(String refusal, String reason) {
        Matcher loss = Pattern.compile("PGAS_ACCEPT_LOSS=(\\d+/\\p{XDigit}+)").matcher(refusal);
        assertTrue(refusal.contains(reason) && loss.find(), refusal);
        return loss.group(1);
    }

    /** Stops rank 1, and leaves in its place a copy that was taken while it ran. The copy has a queue with a 7 in it. */
    private static GlobalQueue<Long> leaveUntrusted(InProcessService service, Pgas writer, Pgas owner)
            throws IOException {
        GlobalQueue<Long> queue = queueOn(writer, 1);
        queue.add(7L);
        HeapImage inUse = HeapImage.of(service.heapFile(1));
        owner.close();
        inUse.moveTo(service.heapFile(1));
        if (!writer.equals(owner)) {
            onceRefused(queue::peek, "rank 1");
        }
        return queue;
    }
}
