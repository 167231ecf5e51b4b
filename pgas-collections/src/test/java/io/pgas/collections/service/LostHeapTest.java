package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static io.pgas.collections.service.InProcessService.onceRefused;
import static io.pgas.collections.service.InProcessService.queueOn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LostHeapTest {
    private static final String LOSS = "has come back without its heap";

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aLossIsReportedEverywhereUntilThatVeryLossIsAccepted(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            Pgas owner = service.rank(1);
            queueOn(peer, 1).add(7L);
            Pgas client = service.client();
            queueOn(client, 1).peek();
            GlobalPtr lost = owner.attach(8).pointer();
            kill(owner);
            service.loseHeap(1);

            Pgas empty = service.rank(1);
            String remedy = remedy(assertThrows(RankUnavailableException.class, () -> queueOn(empty, 1)));
            for (Pgas member : List.of(peer, client)) {
                assertEquals(remedy, remedy(onceRefused(() -> member.routeKind(1), LOSS)));
            }
            empty.close();

            Pgas accepted = service.rank(1, config -> config.acceptLoss(remedy));
            queueOn(accepted, 1).add(8L);
            assertNotEquals(lost, accepted.attach(8).pointer());
            for (Pgas member : List.of(peer, client)) {
                assertEquals(8L, onceBack(() -> queueOn(member, 1).peek()));
            }

            kill(accepted);
            service.loseHeap(1);
            Pgas emptyAgain = service.rank(1, config -> config.acceptLoss(remedy));
            assertNotEquals(remedy, remedy(assertThrows(RankUnavailableException.class, () -> queueOn(emptyAgain, 1))));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void bringingTheHeapBackEndsTheLoss(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            Pgas owner = service.rank(1);
            GlobalQueue<Long> queue = queueOn(peer, 1);
            queue.add(7L);
            owner.close();
            Path saved = Files.createLink(service.base(1).resolve("saved"), service.heapFile(1));
            service.loseHeap(1);
            try (Pgas empty = service.rank(1)) {
                assertThrows(RankUnavailableException.class, () -> empty.attach(8));
                onceRefused(queue::peek, LOSS);
            }
            Files.move(saved, service.heapFile(1), StandardCopyOption.REPLACE_EXISTING);
            assertEquals(7L, queueOn(service.rank(1), 1).peek());
            assertEquals(7L, onceBack(queue::peek));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void anOpenMapKeepsItsOtherPartitionsAndGetsAnEmptyOneAfterAnAcceptedLoss(RouteKind route) throws IOException {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas peer = service.rank(0);
            Pgas owner = service.rank(1);
            String name = InProcessService.nameRegisteredOn(1, 2);
            GlobalMap<Long, Long> map = GlobalMap.open(peer, name, Codec.LONG, Codec.LONG);
            LongStream.range(0, 100).forEach(key -> map.put(key, key));
            Map<Long, Long> survivors = new HashMap<>(map);
            survivors.keySet().removeIf(key -> map.rankOf(key) == 1);
            kill(owner);
            service.loseHeap(1);
            Pgas empty = service.rank(1);
            String remedy = remedy(onceRefused(() -> assertNotEquals(-1, map.size()), LOSS));
            empty.close();

            Pgas accepted = service.rank(1, config -> config.acceptLoss(remedy));
            assertEquals(survivors, GlobalMap.open(accepted, name, Codec.LONG, Codec.LONG));
            assertEquals(survivors, onceBack(() -> Map.copyOf(map)));
        }
    }

    @Test
    void aRankStartedAgainOnAnotherHostDoesNotDisturbTheFirst() {
        try (InProcessService service = new InProcessService(2, RouteKind.AERON)) {
            Pgas peer = service.rank(0);
            service.rank(1);
            GlobalQueue<Long> queue = queueOn(peer, 1);
            queue.add(7L);
            Pgas twin = service.rank(1, config -> config.directory(service.base(9)));
            assertTrue(assertThrows(RankUnavailableException.class, () -> twin.attach(8))
                    .getMessage()
                    .contains("started twice"));
            assertEquals(7L, queue.peek());
            assertEquals(7L, queueOn(service.client(), 1).peek());
        }
    }

    static String remedy(Exception loss) {
        return remedy(loss.getMessage());
    }

    static String remedy(String message) {
        assertTrue(message.contains(LOSS), message);
        return message.substring(message.indexOf("PGAS_ACCEPT_LOSS=")).split("[=;\\s]", -1)[1];
    }
}
