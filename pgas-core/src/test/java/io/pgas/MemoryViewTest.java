package io.pgas;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Await;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rank 0 owns the memory. Where a test takes the viewer's rank, 0 is the own route and 1 the mapped one. */
class MemoryViewTest {
    private static final int LARGE = 1 << 20;

    private final LocalCluster cluster = LocalCluster.start(
            2, config -> config.transport(PgasConfig.Transport.SHM).heapLimit(8 << 20));
    private final Pgas owner = cluster.rank(0);
    private final GlobalMemory peer = cluster.rank(1).memory();

    @AfterEach
    void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void isTheMemoryFromThePointerToTheSegmentsEnd(int viewer) {
        GlobalPtr start = owner.attach(27).pointer();
        GlobalMemory memory = cluster.rank(viewer).memory();
        try (MemoryView view = memory.view(start.plus(8));
                MemoryView end = memory.view(start.plus(27))) {
            MemorySegment segment = view.segment();
            assertEquals(19, segment.byteSize());
            assertEquals(0, end.segment().byteSize());
            segment.set(JAVA_LONG, 0, 41);
            assertEquals(41, owner.memory().getAndAddLong(start.plus(8), 1));
            assertEquals(42, segment.get(JAVA_LONG, 0));
            assertThrows(IndexOutOfBoundsException.class, () -> segment.get(JAVA_BYTE, 19));
            assertThrows(IndexOutOfBoundsException.class, () -> segment.get(JAVA_BYTE, -1));
        }
    }

    @Test
    void badPointersAreRefusedAndHoldNothing() {
        Segment segment = owner.attach(LARGE);
        long reserved = reserved();
        assertThrows(InvalidPointerException.class, () -> peer.view(GlobalPtr.NULL));
        assertThrows(
                InvalidPointerException.class, () -> peer.view(segment.pointer().plus(LARGE + 1)));
        assertThrows(
                InvalidPointerException.class, () -> peer.view(segment.pointer().plus(-1)));
        segment.close();
        assertThrows(InvalidPointerException.class, () -> peer.view(segment.pointer()));
        assertTrue(reserved() < reserved - LARGE / 2);
    }

    @Test
    void everythingMadeFromAClosedViewThrowsAndClosingAgainFreesNoOtherGuard() {
        Segment segment = owner.attach(LARGE);
        MemoryView closed = peer.view(segment.pointer());
        MemorySegment slice = closed.segment().asSlice(8);
        ByteBuffer buffer = closed.segment().asByteBuffer();
        closed.close();
        assertThrows(IllegalStateException.class, () -> slice.get(JAVA_LONG, 0));
        assertThrows(IllegalStateException.class, buffer::get);

        try (MemoryView later = peer.view(segment.pointer())) {
            later.segment().set(JAVA_LONG, 0, 5);
            closed.close();
            segment.close();
            assertEquals(5, later.segment().get(JAVA_LONG, 0));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void keepsDetachedMemoryUntilItIsClosedAndNoLonger(int viewer) {
        Segment segment = owner.attach(LARGE);
        long reserved = reserved();
        try (MemoryView view = cluster.rank(viewer).memory().view(segment.pointer())) {
            view.segment().set(JAVA_LONG, 0, 5);
            segment.close();
            owner.attach(LARGE).close();
            assertEquals(5, view.segment().get(JAVA_LONG, 0));
            assertThrows(InvalidPointerException.class, () -> peer.getLong(segment.pointer()));
        }
        Await.until(() -> reserved() < reserved - LARGE / 2, () -> "the memory goes back with no further call");
    }

    @Test
    void aFullHeapTakesSomeViewsRefusesTheRestAndStillServes() {
        GlobalPtr word = owner.attach(8).pointer();
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            while (true) {
                owner.attach(4096);
            }
        });
        List<MemoryView> views = new ArrayList<>();
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            while (views.size() < 100_000) {
                views.add(peer.view(word));
            }
        });
        assertTrue(views.size() >= 16, views.size() + " views");
        assertEquals(0, peer.getAndAddLong(word, 1));
        views.getLast().close();
        assertEquals(1, peer.view(word).segment().get(JAVA_LONG, 0));
    }

    @Test
    void endsWithItsRank() {
        GlobalPtr word = owner.attach(8).pointer();
        List<MemoryView> views = List.of(owner.memory().view(word), peer.view(word));
        cluster.close();
        for (MemoryView view : views) {
            assertThrows(IllegalStateException.class, () -> view.segment().get(JAVA_LONG, 0));
            view.close();
        }
        assertThrows(IllegalStateException.class, () -> peer.view(word));
    }

    private long reserved() {
        return owner.metrics().getHeapReservedBytes();
    }
}
