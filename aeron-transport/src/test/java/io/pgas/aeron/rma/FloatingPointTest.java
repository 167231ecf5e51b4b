package io.pgas.aeron.rma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FloatingPointTest {
    @ParameterizedTest
    @CsvSource({"MAPPED", "AERON"})
    void floatsAreCopiedAccumulatedAndReducedInFloatArithmetic(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(2, route)) {
            GlobalPtr start = cluster.rank(1).attach(3 * Float.BYTES).pointer();
            GlobalMemory memory = cluster.rank(0).memory();
            float[] found = new float[3];

            memory.put(start, new float[] {0.1f, -3, Float.MAX_VALUE});
            memory.nonBlocking().accumulate(start, Reduction.SUM, new float[] {0.2f, 1, Float.MAX_VALUE});
            memory.accumulateFloat(start.plus(4), Reduction.PRODUCT, 0.3f);
            memory.get(start, found);
            assertArrayEquals(new float[] {0.1f + 0.2f, -2 * 0.3f, Float.POSITIVE_INFINITY}, found);

            memory.putFloat(start.plus(4), 0);
            memory.nonBlocking().accumulateFloat(start.plus(4), Reduction.MIN, -0.0f);
            assertEquals(-0.0f, memory.getFloat(start.plus(4)));
            memory.accumulateFloat(start.plus(4), Reduction.REPLACE, -7);
            assertEquals(-7, memory.getFloat(start.plus(4)));
            assertEquals(0.1f + 0.2f, memory.getFloat(start));
            assertThrows(IllegalArgumentException.class, () -> memory.accumulateFloat(start, Reduction.XOR, 1));

            cluster.run(pgas -> {
                float[] own = {pgas.rank() == 0 ? 0.1f : -0.7f, pgas.rank()};
                pgas.allReduce(Reduction.SUM, Span.of(own));
                assertArrayEquals(new float[] {0.1f - 0.7f, 1}, own);
            });
        }
    }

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
