package io.pgas.stress.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.PointerGuard;
import io.pgas.RouteKind;
import io.pgas.testing.Nodes;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class GuardContractTest extends RouteContract {
    @Test
    void retiredSegmentStaysUntilItsLastGuardIsClosed() {
        GlobalPtr node = attach(16);
        GlobalPtr word = wordHolding(node);
        try (PointerGuard last = pgas.guard()) {
            try (PointerGuard first = pgas.guard()) {
                assertEquals(node, first.protect(word));
                assertEquals(node, last.protect(word));
                pgas.retire(node);
                assertTrue(survivesCollection(node));
            }
            assertTrue(survivesCollection(node));
            assertTrue(memory.compareAndSetLong(node, 0, 1));
        }
        assertFalse(survivesCollection(node));
    }

    @Test
    void idleOwnerDetachesSegmentsOfEverySize() {
        List<GlobalPtr> nodes =
                Stream.of(8, 100, 32 << 10, 1 << 20).map(this::attach).toList();
        nodes.forEach(pgas::retire);
        nodes.forEach(node -> Nodes.awaitDetached(pgas, node));
    }

    @Test
    void marksAndOffsetsComeBackAndTheWholeSegmentIsProtected() {
        GlobalPtr node = attach(64);
        GlobalPtr link = node.plus(40).withMark(5);
        try (PointerGuard guard = pgas.guard()) {
            assertEquals(link, guard.protect(wordHolding(link)));
            pgas.retire(node.withMark(1));
            assertTrue(survivesCollection(node));
        }
        assertFalse(survivesCollection(node));
    }

    @Test
    void wordAndSegmentMayBeOnDifferentRanks() {
        GlobalPtr far = attach(8);
        GlobalPtr near = pgas.attach(8).pointer();
        memory.putLong(near, far.bits());
        memory.putLong(far, near.bits());
        try (PointerGuard onFar = pgas.guard();
                PointerGuard onNear = pgas.guard()) {
            assertEquals(far, onFar.protect(near));
            assertEquals(near, onNear.protect(far));
            pgas.retire(far);
            pgas.retire(near);
            Nodes.collect(pgas);
            assertTrue(survivesCollection(far) && Nodes.isAttached(pgas, near));
        }
        assertFalse(survivesCollection(far));
        Nodes.awaitDetached(pgas, near);
    }

    @Test
    void guardMovesAlongAChainAndLetsGoOfWhatItLeaves() {
        GlobalPtr markedNull = GlobalPtr.NULL.withMark(1);
        GlobalPtr second = wordHolding(markedNull);
        GlobalPtr first = wordHolding(second);
        try (PointerGuard guard = pgas.guard()) {
            guard.protect(wordHolding(first));
            pgas.retire(first);
            assertEquals(second, guard.protect(first));
            pgas.retire(second);
            assertFalse(survivesCollection(first));
            assertEquals(markedNull, guard.protect(second));
            assertFalse(survivesCollection(second));
        }
    }

    @Test
    void linkToADetachedSegmentIsReturnedForTheCallerToJudge() {
        GlobalPtr gone = attach(8);
        detach(gone);
        try (PointerGuard guard = pgas.guard()) {
            assertEquals(gone, guard.protect(wordHolding(gone)));
        }
    }

    @Test
    void refusedCallKeepsTheEarlierProtection() {
        GlobalPtr node = attach(8);
        GlobalPtr word = wordHolding(node);
        GlobalPtr toNoRank = wordHolding(new GlobalPtr(node.bits() | Long.MIN_VALUE));
        try (PointerGuard guard = pgas.guard()) {
            guard.protect(word);
            pgas.retire(node);
            for (GlobalPtr bad : List.of(GlobalPtr.NULL, word.withMark(1), word.plus(8), toNoRank)) {
                assertThrows(InvalidPointerException.class, () -> guard.protect(bad));
            }
            assertTrue(survivesCollection(node));
        }
    }

    @Test
    void closedGuardRefusesAndClosesAgainWithoutTouchingOthers() {
        GlobalPtr node = attach(8);
        GlobalPtr word = wordHolding(node);
        PointerGuard closed = pgas.guard();
        closed.protect(word);
        closed.close();
        try (PointerGuard open = pgas.guard()) {
            open.protect(word);
            closed.close();
            pgas.retire(node);
            assertTrue(survivesCollection(node));
        }
        assertThrows(IllegalStateException.class, () -> closed.protect(word));
    }

    @Test
    void retiringTwiceIsRefusedBeforeAndAfterTheDetach() {
        GlobalPtr node = attach(8);
        try (PointerGuard guard = pgas.guard()) {
            guard.protect(wordHolding(node));
            pgas.retire(node);
            assertRetireRefused(node, ": it has been retired already");
        }
        assertFalse(survivesCollection(node));
        assertRetireRefused(node, "or has been retired already");
    }

    @Test
    void badPointersAreNotRetired() {
        GlobalPtr node = attach(16);
        GlobalPtr stale = attach(16);
        detach(stale);
        assertRetireRefused(stale, "has detached it");
        assertRetireRefused(GlobalPtr.NULL, "is null");
        assertRetireRefused(node.plus(8), "not the start");
        assertRetireRefused(node.plus(-8), "arithmetic");
        assertRetireRefused(new GlobalPtr(node.bits() ^ (1L << 36)), "made up");
        assertRetireRefused(new GlobalPtr(node.bits() ^ (1L << 40)), "made up");
        assertTrue(survivesCollection(node));
    }

    @Test
    void closingARetiredSegmentLeavesItToItsGuard() {
        GlobalPtr node = attach(8);
        try (PointerGuard guard = pgas.guard()) {
            guard.protect(wordHolding(node));
            pgas.retire(node);
            detach(node);
            assertTrue(survivesCollection(node));
        }
    }

    @Test
    void hundredsOfGuardsOutliveTheVirtualThreadsThatOpenedThem() {
        List<GlobalPtr> nodes = Stream.generate(() -> attach(8)).limit(200).toList();
        nodes.forEach(node -> memory.putLong(node, node.bits()));
        Queue<PointerGuard> guards = new ConcurrentLinkedQueue<>();
        Threads.runAll(Thread.ofVirtual(), nodes.size(), index -> {
            PointerGuard guard = pgas.guard();
            guards.add(guard);
            pgas.retire(guard.protect(nodes.get(index)));
        });
        assertTrue(survivesCollection(nodes.getFirst()));
        assertTrue(nodes.stream().allMatch(node -> Nodes.isAttached(pgas, node)));
        guards.forEach(PointerGuard::close);
        assertFalse(survivesCollection(nodes.getFirst()));
        assertTrue(nodes.stream().noneMatch(node -> Nodes.isAttached(pgas, node)));
    }

    @Test
    void oneThreadOpensHundredsOfGuardsOnOneSegment() {
        GlobalPtr node = attach(8);
        GlobalPtr word = wordHolding(node);
        long before = pgas.metrics().getHeapReservedBytes();
        List<PointerGuard> guards = Stream.generate(pgas::guard).limit(600).toList();
        try {
            guards.forEach(guard -> assertEquals(node, guard.protect(word)));
            long growth = pgas.metrics().getHeapReservedBytes() - before;
            assertTrue(growth < 8 << 20, "the heap grew by " + growth + " bytes");
        } finally {
            guards.forEach(PointerGuard::close);
        }
    }

    @Test
    void protectingRetiringAndClosingSendOneRequestEach() {
        GlobalPtr word = wordHolding(attach(8));
        long before = pgas.metrics().getRequestsSent();
        try (PointerGuard guard = pgas.guard()) {
            pgas.retire(guard.protect(word));
        }
        assertEquals(route == RouteKind.AERON ? 3 : 0, pgas.metrics().getRequestsSent() - before);
    }

    private GlobalPtr wordHolding(GlobalPtr value) {
        GlobalPtr word = attach(Long.BYTES);
        memory.putLong(word, value.bits());
        return word;
    }

    private boolean survivesCollection(GlobalPtr node) {
        // Closing a guard does not wait for the owner.
        memory.flush();
        detach(attach(Nodes.PROVOKES_COLLECTION));
        return Nodes.isAttached(pgas, node);
    }

    private static void assertRetireRefused(GlobalPtr pointer, String reason) {
        String message = assertThrows(InvalidPointerException.class, () -> pgas.retire(pointer))
                .getMessage();
        assertTrue(message.contains(reason), message);
    }
}
