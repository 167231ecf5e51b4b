package io.pgas.samples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The samples jacobi and bfs check their own results. */
@Tag("processes")
class ArraySamplesTest {
    /** 37 divides by no number of ranks, and a grid of 2 leaves some without a block. */
    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            check(pgas);
        }
    }

    private static void check(Pgas pgas) {
        assertEquals(0, Jacobi.run(pgas, 37, 25));
        assertEquals(0, Jacobi.run(pgas, 2, 2));
        assertEquals(0, Bfs.run(pgas, 9));
    }

    @Test
    void passOnSixRanksOfTwoHosts() {
        try (LocalCluster cluster = LocalCluster.start(6, config -> config.hosts(2))) {
            cluster.run(ArraySamplesTest::check);
        }
    }

    @Test
    @Tag("slow")
    void runFromTheirCommandLines() {
        assertEquals(
                "jacobi: OK",
                Ranks.run(3, Layout.hosts(2), Jacobi.class, "--steps", "9", "--size", "50")
                        .getLast());
        assertEquals(
                "bfs: OK",
                Ranks.run(3, Layout.hosts(2), Bfs.class, "--scale", "8").getLast());
    }
}
