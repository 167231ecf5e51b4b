package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FullHeapBatchTest {
    /** Several of these share a trip, so the heap fills in the middle of one. */
    private static final List<byte[]> TOO_MANY = Collections.nCopies(1000, new byte[20_000]);

    @ParameterizedTest
    @EnumSource(names = {"SHM", "AERON"})
    void aBatchThatFillsTheHeapSaysHowManyWentIn(Transport transport) {
        try (LocalCluster cluster =
                LocalCluster.start(2, config -> config.transport(transport).heapLimit(4 << 20))) {
            Pgas pgas = cluster.rank(1);

            var queue = GlobalQueue.builder(pgas, "queue", Codec.BYTES).home(0).open();
            assertCounts("the first %d of 1000 elements", () -> queue.addAll(TOO_MANY), queue::size);
            queue.destroy();

            var list = GlobalList.open(pgas, "list", Codec.BYTES);
            assertCounts("the first %d of 1000 elements", () -> list.addAll(TOO_MANY), list::size);
            list.destroy();

            var map = GlobalMap.open(pgas, "map", Codec.INTEGER, Codec.BYTES);
            Map<Integer, byte[]> entries = new HashMap<>();
            TOO_MANY.forEach(value -> entries.put(entries.size(), value));
            assertCounts("after %d of the batch's updates", () -> map.putAll(entries), map::size);
        }
    }

    private static void assertCounts(String pattern, Executable batch, IntSupplier size) {
        String message = assertThrows(OutOfGlobalMemoryException.class, batch).getMessage();
        assertTrue(message.contains(pattern.formatted(size.getAsInt())), size.getAsInt() + " went in: " + message);
    }
}
