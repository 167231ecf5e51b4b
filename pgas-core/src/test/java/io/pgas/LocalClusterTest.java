package io.pgas;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class LocalClusterTest {
    @Test
    void aCheckedFailureEndsTheOtherRanksWaitAndIsTheCause() {
        IOException failure = new IOException("no input");
        LocalCluster.Program program = pgas -> {
            if (pgas.rank() == 1) {
                throw failure;
            }
            pgas.barrier();
        };
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            PgasException thrown = assertThrows(PgasException.class, () -> cluster.run(program));

            assertSame(failure, thrown.getCause());
        }
    }

    @Test
    void aRankOutsideTheClusterIsRefused() {
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN)) {
            Exception thrown = assertThrows(IllegalArgumentException.class, () -> cluster.rank(1));

            assertEquals("there is no rank 1; the ranks are 0 to 0", thrown.getMessage());
        }
    }
}
