package io.pgas.aeron.rma;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.ArrayShape;
import io.pgas.GlobalIntArray;
import io.pgas.LocalCluster;
import io.pgas.PgasConfig;
import io.pgas.Reduction;
import io.pgas.Span;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrays of more than 2^31 elements, which take 8 GiB of shared memory. The layer {@code contract} runs it. */
class LargeArrays {
    private static final long LIMIT = 1L << 31;

    @ParameterizedTest
    @CsvSource({"1, 1, 2147483659", "2, 46341, 46343"})
    void elementsBeyondAnIntsRangeAreReachedInEveryWay(int ranks, long rows, long columns) {
        ArrayShape shape = (rows == 1 ? ArrayShape.of(columns) : ArrayShape.of(rows, columns)).withPeriodicHalo(1);
        try (LocalCluster cluster = LocalCluster.start(
                ranks, config -> config.transport(PgasConfig.Transport.AERON).heapLimit(9L << 30))) {
            cluster.run(pgas -> {
                try (GlobalIntArray array = GlobalIntArray.create(pgas, shape)) {
                    long last = array.length() - 1;
                    if (pgas.rank() == 0) {
                        array.put(LIMIT - 1, Span.of(new int[] {1, 2, 3}));
                        array.accumulate(new long[] {last, LIMIT, 0}, Reduction.SUM, Span.of(new int[] {7, 10, 5}));
                        assertEquals(7, array.getAndAdd(last, 1));
                        int[] found = new int[5];
                        array.gather(new long[] {0, last - LIMIT, LIMIT, LIMIT + 1, last}, Span.of(found));
                        assertArrayEquals(new int[] {5, 0, 12, 3, 8}, found);
                        array.get(LIMIT - 2, Span.of(found));
                        assertArrayEquals(new int[] {0, 1, 12, 3, 0}, found);
                    }
                    pgas.barrier();
                    array.exchangeHalo();
                    if (pgas.rank() == array.rankOf(last)) {
                        assertEquals(8, array.local().getAtIndex(JAVA_INT, array.localIndex(rows - 1, columns - 1)));
                        long beyond = array.localIndex(rows == 1 ? 0 : rows, columns);
                        assertEquals(5, array.local().getAtIndex(JAVA_INT, beyond));
                    }
                }
            });
        }
    }
}
