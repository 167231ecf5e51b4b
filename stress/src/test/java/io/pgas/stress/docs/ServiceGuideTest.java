package io.pgas.stress.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.cli.internal.PgasCommand;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Follows docs/service.md, whose program {@link RecipesAreRunTest} holds equal to {@link Shop}. */
@Tag("processes")
@Tag("slow")
class ServiceGuideTest {
    private static final int HOLDERS = 3;

    @Test
    void theShopGoesOnAfterAHolderIsKilled() {
        String seeds = Stream.generate(Ports::free)
                .distinct()
                .limit(HOLDERS)
                .map(port -> "127.0.0.1:" + port)
                .collect(Collectors.joining(","));
        try (Ranks ranks = new Ranks(HOLDERS, Layout.AUTO).env("PGAS_SEEDS", seeds)) {
            for (int rank = 0; rank < HOLDERS; rank++) {
                String directory = ranks.newHeapDirectory().path().toString();
                ranks.program(PgasCommand.class, "serve", "--dir", directory).start(rank);
            }
            Await.until(() -> isReady(ranks), ranks::transcript);
            Child listener = ranks.program(Shop.class).startClient("listener");
            listener.awaitLine("listening");

            sellTea(ranks);
            assertEquals("1 sold", listener.awaitLine("Finest tea:"));
            ranks.rank(0).kill();
            sellTea(ranks);
            assertEquals("2 sold", listener.awaitLine("Finest tea:"));

            assertEquals(List.of("listening", "Finest tea: 1 sold", "Finest tea: 2 sold"), listener.output());
        }
    }

    private static boolean isReady(Ranks ranks) {
        Child status = ranks.program(PgasCommand.class, "status", "--ready").startClient("status");
        return status.awaitExit() == 0;
    }

    private static void sellTea(Ranks ranks) {
        ranks.program(Shop.class, "tea").startClient("seller").awaitSuccess();
    }
}
