package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoublesTest {
    @ParameterizedTest
    @CsvSource({"MAPPED", "AERON"})
    void aDoubleIsWrittenAccumulatedReadAndShared(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            GlobalPtr word = cluster.rank(1).attach(Double.BYTES).pointer();
            GlobalMemory memory = cluster.rank(0).memory();

            memory.putDouble(word, -0.0);
            assertEquals(-0.0, memory.getDouble(word));
            memory.nonBlocking().putDouble(word, 1.5);
            memory.accumulateDouble(word, Reduction.SUM, 0.25);
            assertEquals(1.75, memory.getDouble(word));

            cluster.run(pgas -> {
                assertEquals(1.5, pgas.broadcast(1, pgas.rank() + 0.5));
                assertArrayEquals(new double[] {0.5, 1.5}, pgas.allGather(pgas.rank() + 0.5));
            });
        }
    }
}
