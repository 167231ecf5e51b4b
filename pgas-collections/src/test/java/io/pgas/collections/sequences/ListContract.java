package io.pgas.collections.sequences;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.testing.CollectionTestSuiteBuilder;
import com.google.common.collect.testing.TestStringCollectionGenerator;
import com.google.common.collect.testing.features.CollectionFeature;
import com.google.common.collect.testing.features.CollectionSize;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GuavaSuites;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** What a list does on any route. */
abstract class ListContract extends TwoRanks {
    /** One list through a handle on each rank. */
    private record Handles<E>(GlobalList<E> atHome, GlobalList<E> atCaller) {}

    private final List<GlobalList<?>> opened = new ArrayList<>();

    ListContract(RouteKind route) {
        super(route);
    }

    @AfterEach
    void destroyOpened() {
        opened.forEach(GlobalList::destroy);
        opened.clear();
    }

    @TestFactory
    DynamicNode passesGuavasCollectionSuiteWithNodesOnBothRanks() {
        return GuavaSuites.asDynamic(CollectionTestSuiteBuilder.using(new TestStringCollectionGenerator() {
                    @Override
                    protected Collection<String> create(String[] elements) {
                        Handles<String> list = open(Codec.STRING);
                        for (int index = 0; index < elements.length; index++) {
                            (index % 2 == 0 ? list.atHome : list.atCaller).add(elements[index]);
                        }
                        return list.atCaller;
                    }
                })
                .named("GlobalList")
                .withFeatures(
                        CollectionFeature.GENERAL_PURPOSE,
                        CollectionFeature.KNOWN_ORDER,
                        CollectionFeature.ALLOWS_NULL_QUERIES,
                        CollectionSize.ANY)
                .withTearDown(this::destroyOpened)
                .createTestSuite());
    }

    @Test
    void appendingCostsTheSameAtAnyLengthAndWalksGoByRuns() {
        Handles<Long> list = open(Codec.LONG);
        list.atHome.addAll(range(0, 5_000));
        assertFalse(list.atCaller.isEmpty());
        assertEquals(trips(5), requestsDuring(() -> assertEquals(5_000, list.atCaller.size())));
        assertEquals(trips(8), requestsDuring(() -> assertEquals(range(0, 5_000), new ArrayList<>(list.atCaller))));
        assertEquals(trips(3), requestsDuring(() -> list.atCaller.add(5_000L)));
        assertEquals(trips(1), requestsDuring(() -> list.atCaller.add(5_001L)));
        list.atHome.add(5_002L);
        assertEquals(trips(3), requestsDuring(() -> list.atCaller.add(5_003L)));
        assertEquals(range(0, 5_004), List.copyOf(list.atHome));
    }

    @Test
    void removingThroughAnIteratorNeverSearches() {
        Handles<Long> list = open(Codec.LONG);
        list.atHome.addAll(range(0, 5_000));
        Iterator<Long> iterator = list.atCaller.iterator();
        for (int skipped = 0; skipped < 4_000; skipped++) {
            iterator.next();
        }
        assertEquals(trips(4), requestsDuring(iterator::remove));
        assertFalse(list.atHome.contains(3_999L));
        assertEquals(4_999, list.atHome.size());
    }

    @Test
    void anIteratorCarriesOnWhenItsPlaceIsRemovedAndReused() {
        Handles<Long> list = open(Codec.LONG);
        list.atHome.addAll(range(0, 100));
        Iterator<Long> iterator = list.atCaller.iterator();
        List<Long> seen = new ArrayList<>();
        while (seen.size() < 16) {
            seen.add(iterator.next());
        }
        list.atHome.removeIf(item -> item >= 10 && item < 50);
        list.atHome.addAll(range(100, 160));
        iterator.forEachRemaining(seen::add);
        assertEquals(
                range(0, 160).stream().filter(item -> item < 16 || item >= 50).toList(), seen);
    }

    @Test
    void nodesLiveOnTheRankThatAppendedThemUntilItIsFullAndGoWithTheList() {
        open(Codec.BYTES).atCaller.destroy();
        long homeBefore = reservedBytes(home);
        long callerBefore = reservedBytes(caller);
        Handles<byte[]> list = open(Codec.BYTES);
        byte[] filler = new byte[1 << 20];
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            while (list.atCaller.add(filler)) {
                filler[0]++;
            }
        });
        assertTrue(reservedBytes(home) - homeBefore < 64 << 10);
        assertEquals(filler[0], list.atHome.size());
        assertTrue(list.atHome.add(filler));
        filler[0] = 5;
        assertTrue(list.atHome.remove(filler));
        assertTrue(list.atCaller.add(filler));

        list.atHome.destroy();
        assertThrows(IllegalStateException.class, () -> list.atCaller.add(filler));
        assertThrows(IllegalStateException.class, list.atCaller::isEmpty);
        assertTrue(reservedBytes(caller) - callerBefore < 64 << 10);
    }

    private <E> Handles<E> open(Codec<E> codec) {
        String name = freshName();
        var list = new Handles<>(GlobalList.open(home, name, codec), GlobalList.open(caller, name, codec));
        opened.add(list.atHome);
        return list;
    }

    private static List<Long> range(int start, int end) {
        return LongStream.range(start, end).boxed().toList();
    }
}
