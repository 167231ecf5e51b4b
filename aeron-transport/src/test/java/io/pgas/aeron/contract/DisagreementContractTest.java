package io.pgas.aeron.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Ranks that do not make the same collective calls, which takes more than one. */
@ParameterizedClass(name = "{0}")
@EnumSource(
        names = {"MAPPED", "AERON"},
        value = RouteKind.class)
class DisagreementContractTest {
    @AutoClose
    private final LocalCluster cluster;

    DisagreementContractTest(RouteKind route) {
        cluster = LocalCluster.start(3, route);
    }

    @Test
    void ranksThatMakeDifferentCallsAllFindOutAndCanGoOn() {
        cluster.run(pgas -> {
            String message = assertThrows(PgasException.class, () -> {
                        if (pgas.rank() == 1) {
                            pgas.barrier();
                        } else {
                            pgas.allGather(GlobalPtr.NULL);
                        }
                    })
                    .getMessage();
            assertTrue(message.contains("barrier()") && message.contains("allGather()"), message);
            assertThrows(PgasException.class, () -> pgas.broadcast(pgas.rank() / 2, GlobalPtr.NULL));
            assertEquals(2, pgas.broadcast(2, new GlobalPtr(pgas.rank())).bits());
        });
    }

    @Test
    void aClosedRankServesUntilTheLastClosesButFailsTheirCollectives() {
        Pgas leaver = cluster.rank(2);
        GlobalPtr word = leaver.attach(8).pointer();
        CompletableFuture<Void> closing = Threads.start(leaver::close);
        Await.until(() -> isClosed(leaver), () -> "rank 2 has begun to close");

        Threads.runAll(Thread.ofPlatform(), 2, rank -> {
            Pgas pgas = cluster.rank(rank);
            for (int attempt = 0; attempt < 2; attempt++) {
                assertEquals(
                        2,
                        assertThrows(RankUnavailableException.class, pgas::barrier)
                                .rank());
            }
            pgas.memory().getAndAddLong(word, 1);
        });
        assertEquals(2, cluster.rank(0).memory().getLong(word));
        assertFalse(closing.isDone());
    }

    private static boolean isClosed(Pgas pgas) {
        try {
            pgas.memory().flush();
            return false;
        } catch (IllegalStateException closed) {
            return true;
        }
    }
}
