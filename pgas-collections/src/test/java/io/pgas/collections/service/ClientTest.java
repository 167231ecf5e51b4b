package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.queueOn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.testing.Scratch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClientTest {
    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void clientsLearnTheSizeShareTheDataAndLeaveNothing(RouteKind route) {
        try (InProcessService service = new InProcessService(2, route)) {
            Pgas seed = service.rank(0);
            service.rank(1);
            for (long number = 0; number < 10; number++) {
                try (Pgas client = service.client()) {
                    assertEquals(List.of(-1, 2), List.of(client.rank(), client.size()));
                    assertEquals(route, client.routeKind(1));
                    queueOn(client, 1).add(number);
                }
            }
            assertEquals(10, queueOn(seed, 1).size());
            assertEquals(
                    List.of(),
                    service.files().stream()
                            .filter(file -> file.toString().contains("client"))
                            .toList());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aClientMayComeBeforeTheRanks(RouteKind route) {
        try (InProcessService service = new InProcessService(1, route)) {
            CompletableFuture<Boolean> added = CompletableFuture.supplyAsync(
                    () -> queueOn(service.client(), 0).add(1L), Thread.ofPlatform()::start);
            assertThrows(TimeoutException.class, () -> added.get(200, TimeUnit.MILLISECONDS));
            Pgas rank = service.rank(0);
            assertTrue(added.join());
            assertEquals(1L, queueOn(rank, 0).peek());
        }
    }

    @Test
    void aClientIsToldWhyItCannotAttachOrJoinCollectives() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            service.rank(0);
            Pgas client = service.client();
            assertTrue(assertThrows(UnsupportedOperationException.class, () -> client.attach(8))
                    .getMessage()
                    .contains("a client has no heap"));
            assertTrue(assertThrows(UnsupportedOperationException.class, client::barrier)
                    .getMessage()
                    .contains("a client takes no part"));
        }
    }

    @Test
    void aClientThatFindsNoServiceSaysWhereItLooked() {
        try (Scratch empty = Scratch.inSharedMemory()) {
            PgasConfig config = PgasConfig.builder()
                    .client()
                    .cluster("absent")
                    .directory(empty.path())
                    .timeout(Duration.ofMillis(100))
                    .build();
            String message =
                    assertThrows(PgasException.class, () -> Pgas.join(config)).getMessage();
            assertTrue(message.startsWith("the service 'absent' has not appeared in " + empty.path()), message);
            assertEquals(List.of(), empty.contents());
        }
    }
}
