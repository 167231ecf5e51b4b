package io.pgas.aeron.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import io.pgas.Segment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ManySegmentsTest {
    private static final int MILLION = 1_000_000;

    @Test
    void aMillionSegmentsAttachAndDetachInRandomOrder() {
        Random random = new Random(1);
        try (LocalCluster cluster = LocalCluster.start(2, RouteKind.MAPPED)) {
            GlobalMemory peer = cluster.rank(1).memory();
            List<Segment> segments = new ArrayList<>();
            while (segments.size() < MILLION) {
                Segment segment = cluster.rank(0).attach(8 + random.nextInt(60));
                assertEquals(
                        0,
                        peer.getAndSetLong(segment.pointer(), segment.pointer().bits()));
                segments.add(segment);
                if (random.nextInt(4) == 0) {
                    detachAny(segments, random, peer);
                }
            }
            while (!segments.isEmpty()) {
                detachAny(segments, random, peer);
            }
        }
    }

    @Test
    void aStalePointerIsRefusedLongAfterItsSlotIsReused() {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
            Segment stale = pgas.attach(8);
            stale.close();
            for (int round = 0; round < 10_000; round++) {
                try (Segment successor = pgas.attach(8)) {
                    stale.close();
                    assertThrows(
                            InvalidPointerException.class, () -> pgas.memory().putLong(stale.pointer(), 1));
                    assertEquals(0, pgas.memory().getLong(successor.pointer()));
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SHM", "AERON"})
    void exhaustionThrowsAndEverythingElseCarriesOn(PgasConfig.Transport transport) {
        try (LocalCluster cluster =
                LocalCluster.start(2, config -> config.transport(transport).heapLimit(4 << 20))) {
            Pgas owner = cluster.rank(0);
            for (int bytes : new int[] {100_000, 1000, 8, 100_000}) {
                List<Segment> segments = new ArrayList<>();
                String message = assertThrows(OutOfGlobalMemoryException.class, () -> {
                            while (true) {
                                segments.add(owner.attach(bytes));
                            }
                        })
                        .getMessage();
                assertTrue(message.contains("PGAS_HEAP_LIMIT"), message);
                assertTrue(segments.size() >= 10, "only " + segments.size() + " segments of " + bytes + " bytes fit");

                cluster.rank(1).memory().putLong(segments.getLast().pointer(), bytes);
                cluster.run(Pgas::barrier);
                assertEquals(bytes, owner.memory().getLong(segments.getLast().pointer()));
                segments.forEach(Segment::close);
            }
        }
    }

    private static void detachAny(List<Segment> segments, Random random, GlobalMemory peer) {
        Collections.swap(segments, random.nextInt(segments.size()), segments.size() - 1);
        Segment segment = segments.removeLast();
        assertEquals(segment.pointer().bits(), peer.getLong(segment.pointer()));
        segment.close();
        if (random.nextInt(1000) == 0) {
            assertThrows(InvalidPointerException.class, () -> peer.getLong(segment.pointer()));
        }
    }
}
