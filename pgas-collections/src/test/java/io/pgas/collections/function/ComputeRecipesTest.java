package io.pgas.collections.function;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.ArrayBlock;
import io.pgas.ArrayShape;
import io.pgas.GlobalDoubleArray;
import io.pgas.GlobalLongArray;
import io.pgas.LocalCluster;
import io.pgas.MemoryView;
import io.pgas.Reduction;
import io.pgas.RouteKind;
import io.pgas.Span;
import io.pgas.Window;
import io.pgas.collections.Codec;
import io.pgas.collections.RemoteFunction;
import io.pgas.collections.RemoteFunctions;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Runs the docs' examples of views, arrays and remote functions. */
class ComputeRecipesTest {
    private static final LocalCluster CLUSTER = LocalCluster.start(2, RouteKind.MAPPED);

    @AfterAll
    static void stop() {
        CLUSTER.close();
    }

    @Test
    void aView() {
        CLUSTER.run(pgas -> {
            try (Window window = pgas.createWindow(16)) {
                try (MemoryView view = pgas.memory().view(window.pointer(pgas.rank()))) {
                    MemorySegment own = view.segment();
                    own.setAtIndex(JAVA_DOUBLE, 1, 2.5);
                    JAVA_LONG.varHandle().getAndAdd(own, 0L, 1L);
                }
                window.fence();
                assertEquals(1, pgas.memory().getLong(window.pointer(1 - pgas.rank())));
                assertEquals(
                        2.5,
                        pgas.memory().getDouble(window.pointer(1 - pgas.rank()).plus(8)));
            }
        });
    }

    @Test
    void anArray() {
        CLUSTER.run(pgas -> {
            long[] found = new long[3];
            try (GlobalLongArray squares = GlobalLongArray.create(pgas, 1000)) {
                MemorySegment own = squares.local();
                for (long at = 0; at < squares.localLength(); at++) {
                    long index = squares.localStart() + at;
                    own.setAtIndex(JAVA_LONG, at, index * index);
                }
                pgas.barrier();
                squares.gather(new long[] {3, 999, 12}, Span.of(found));
            }
            assertArrayEquals(new long[] {9, 998_001, 144}, found);
        });
    }

    @Test
    void aHalo() {
        CLUSTER.run(pgas -> {
            int rows = 6;
            int columns = 4;
            double above;
            ArrayShape shape = ArrayShape.of(rows, columns).withHalo(1);
            try (GlobalDoubleArray grid = GlobalDoubleArray.create(pgas, shape)) {
                ArrayBlock own = grid.localBlock();
                grid.local().setAtIndex(JAVA_DOUBLE, grid.localIndex(own.endRow() - 1, own.column()), 1.5);
                grid.exchangeHalo();
                above = grid.local().getAtIndex(JAVA_DOUBLE, grid.localIndex(own.row() - 1, own.column()));
            }
            assertEquals(pgas.rank() == 0 ? 0 : 1.5, above);
        });
    }

    @Test
    void aRemoteFunction() {
        CLUSTER.run(pgas -> {
            long total;
            Map<String, Long> counts = new HashMap<>();
            try (RemoteFunctions functions = RemoteFunctions.create(pgas)) {
                RemoteFunction<String, Long> count = functions.register(
                        "count", Codec.STRING, Codec.LONG, word -> counts.merge(word, 1L, Long::sum));
                functions.start();
                count.send(0, "cat");
                functions.quiesce();
                CompletableFuture<Long> cats = count.call(0, "cat");
                total = pgas.allReduce(Reduction.MAX, cats.join());
            }
            assertEquals(4, total);
        });
    }
}
