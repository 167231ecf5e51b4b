package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue and the list between real processes. */
@Tag("processes")
class ProcessesTest {
    private static final int RANKS = 4;
    private static final int STOPS = 6;

    @Test
    void onMixedRoutesEachItemIsTakenOnceInOrderAndTheListHoldsWhatWasNotRemoved() {
        List<String> output = Ranks.run(RANKS, Layout.hosts(2), Mixed.class);

        List<List<Long>> taken = rows(output, "taken");
        taken.forEach(ProcessesTest::assertInEachProducersOrder);
        assertEquals(items(Mixed.QUEUED, index -> true), sorted(taken));
        assertEquals(List.of(0L, 0L, 0L, 0L), sorted(rows(output, "left")));

        assertEquals(items(Mixed.LISTED, index -> index % 3 == 0), sorted(rows(output, "removed")));
        List<List<Long>> views = rows(output, "listed").stream().distinct().toList();
        assertEquals(1, views.size(), "the ranks see different lists");
        assertInEachProducersOrder(views.getFirst());
        assertEquals(items(Mixed.LISTED, index -> index % 3 != 0), sorted(views));
    }

    @ParameterizedTest(name = "mapped: {0}")
    @ValueSource(booleans = {true, false})
    void memoryLevelsOffWhileAnotherProcessIsStoppedInMidOperation(boolean mapped) {
        try (Ranks ranks = new Ranks(2, mapped ? Layout.SHM : Layout.AERON)) {
            ranks.program(Churn.class).startAll();
            ranks.awaitLineFromAll("ready");
            Child meddler = ranks.rank(1);
            long level = churn(ranks);
            long highest = level;
            for (int stop = 0; stop < STOPS; stop++) {
                meddler.awaitLine("busy");
                meddler.pause();
                highest = Math.max(highest, churn(ranks));
                meddler.resume();
            }
            meddler.awaitLine("busy");
            assertTrue(meddler.isAlive(), meddler::transcript);
            // Keeping back the nodes of one structure during one stop would cost five times this.
            long allowance = (long) Churn.ROUNDS * Churn.ELEMENT_BYTES / 5;
            assertTrue(highest - level < allowance, "grew from " + level + " to " + highest);
        }
    }

    @Test
    void withRepliesDroppedOrLateEachAddAppliesOnceAndEachItemIsDeliveredOnce(@TempDir Path services)
            throws IOException {
        try (Ranks ranks = new Ranks(2, Layout.AERON)) {
            ranks.program(LostReplies.class).start(0);
            Child caller = ranks.program(LostReplies.class)
                    .classPath(ForwardingTransport.classPathWith(FaultyReplies.class, services))
                    .start(1);
            assertTrue(Integer.parseInt(caller.awaitLine("dropped")) > 0, "no poll lost its reply");
            assertTrue(Integer.parseInt(caller.awaitLine("late")) > 0, "no reply came late");
            String expected =
                    LongStream.range(0, LostReplies.ITEMS).boxed().toList().toString();
            assertEquals(expected, caller.awaitLine("polled"));
            assertEquals(expected, caller.awaitLine("listed"));
            ranks.awaitSuccess();
        }
    }

    private static long churn(Ranks ranks) {
        ranks.rank(0).send("churn");
        return Long.parseLong(ranks.rank(0).awaitLine("reserved"));
    }

    private static void assertInEachProducersOrder(List<Long> items) {
        Map<Long, Long> latest = new HashMap<>();
        for (long item : items) {
            Long previous = latest.put(item / Mixed.PER_PRODUCER, item);
            assertTrue(previous == null || previous < item, () -> item + " came after " + previous);
        }
    }

    private static List<Long> items(int perProducer, LongPredicate included) {
        return LongStream.range(0, RANKS * Mixed.THREADS)
                .flatMap(producer -> LongStream.range(0, perProducer)
                        .filter(included)
                        .map(index -> producer * Mixed.PER_PRODUCER + index))
                .boxed()
                .toList();
    }

    private static List<Long> sorted(List<List<Long>> rows) {
        return rows.stream().flatMap(List::stream).sorted().toList();
    }

    private static List<List<Long>> rows(List<String> output, String label) {
        return output.stream()
                .filter(line -> line.startsWith(label))
                .map(line -> Arrays.stream(line.split(" ", -1))
                        .skip(1)
                        .map(Long::valueOf)
                        .toList())
                .toList();
    }
}
