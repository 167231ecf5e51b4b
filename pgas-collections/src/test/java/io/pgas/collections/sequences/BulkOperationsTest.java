package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Elements;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.list.ListOperations;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.Fifo;
import io.pgas.collections.internal.queue.QueueHandle;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.internal.pool.PoolGeometry;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Operations of several trips, by a client that ships every step. */
class BulkOperationsTest {
    private static final int STEPS_PER_TRIP = 2;

    private final ArrayWorld world = new ArrayWorld(2, 6144, PoolGeometry.STANDARD);
    private final Participant client = world.join(-1, rank -> false);

    @Test
    void aQueuesAddAllIsSafeToRepeatOnlyIfNothingWentIn() {
        var queue = new QueueHandle(open(QueueKind.INSTANCE, Fifo.UNBOUNDED));
        List<byte[]> elements = Collections.nCopies(Batches.MAX_ELEMENTS + 1, new byte[1]);

        assertEquals(Outcome.NOT_APPLIED, outcomeIfLostAfter(0, () -> queue.offerAll(elements)));
        assertEquals(0, queue.size());
        assertEquals(Outcome.UNKNOWN, outcomeIfLostAfter(1, () -> queue.offerAll(elements)));
        assertEquals(Batches.MAX_ELEMENTS, queue.size());
    }

    @Test
    void aListsAddAllIsSafeToRepeatOnlyIfNothingWentIn() {
        var list = new LinkedChain(open(ListKind.INSTANCE, 0).shards(ListOperations.TABLE), 0, 0);
        var contents = new Elements<>(list, Codec.LONG);
        List<byte[]> elements = contents.encodeAll(List.of(1L, 2L));

        assertEquals(Outcome.NOT_APPLIED, outcomeIfLostAfter(0, () -> list.appendAll(elements)));
        assertEquals(List.of(), contents.copy());
        assertEquals(Outcome.UNKNOWN, outcomeIfLostAfter(4, () -> list.appendAll(elements)));
        assertEquals(List.of(1L), contents.copy());
    }

    @Test
    void anIteratorWhosePlaceWasRemovedSearchesOnlyOnce() {
        var parts = open(ListKind.INSTANCE, 0).shards(ListOperations.TABLE);
        List<LinkedChain> byRank = List.of(new LinkedChain(parts, 0, 0), new LinkedChain(parts, 0, 1));
        LongStream.range(0, 16).forEach(item -> byRank.get((int) item % 2).append(Codec.LONG.encode(item)));
        var list = new Elements<>(byRank.getFirst(), Codec.LONG);
        Iterator<Long> iterator = list.iterator();
        LongStream.rangeClosed(0, 11).forEach(item -> assertEquals(item, iterator.next()));
        assertTrue(list.remove(10L) && list.remove(11L));
        iterator.remove();

        assertEquals(12, iterator.next());
        long before = trips();
        iterator.remove();
        assertEquals(5, trips() - before);
        assertEquals(List.of(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 13L, 14L, 15L), list.copy());
    }

    private Structure open(Kind kind, long parameter) {
        Structure structure =
                Structure.open(client, "it", kind, List.of(Codec.LONG), Placement.everywhere(2), parameter);
        structure.token(0);
        structure.token(1);
        return structure;
    }

    private Outcome outcomeIfLostAfter(int trips, Executable operation) {
        client.after((long) STEPS_PER_TRIP * trips, () -> {
            throw new RankUnavailableException(0, Outcome.NOT_APPLIED, "is down");
        });
        return assertThrows(RankUnavailableException.class, operation).outcome();
    }

    private long trips() {
        return client.route(0).requestsSent() + client.route(1).requestsSent();
    }
}
