package io.pgas.stress.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.testing.Access;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Segments and their pointers: what is valid, and that everything else gets the same refusal on every route. */
@Tag("processes")
class PointerContractTest extends RouteContract {
    private static final int RANK_SHIFT = 54;

    @Test
    void aNewSegmentIsZeroedAlignedAndExactlyAsLongAsAsked() {
        for (int bytes : new int[] {1, 7, 8, 15, 16, 17, 31, 32, 33, 4096, 32 << 10, (32 << 10) + 1, 1 << 20}) {
            GlobalPtr segment = attach(bytes);
            assertEquals(owner(), segment.rank());
            assertEquals(0, segment.mark());
            assertArrayEquals(new byte[bytes], read(segment, bytes));
            assertThrows(InvalidPointerException.class, () -> read(segment, bytes + 1));
        }
    }

    @Test
    void reusedMemoryIsZeroedAgain() {
        for (int bytes : new int[] {24, 200_000}) {
            for (int round = 0; round < (bytes < 100 ? 150 : 4); round++) {
                GlobalPtr segment = attach(bytes);
                assertArrayEquals(new byte[bytes], read(segment, bytes));
                memory.put(segment, MemorySegment.ofArray(new byte[bytes]).fill((byte) -1));
                detach(segment);
            }
        }
    }

    @Test
    void anEmptySegmentHasAPointerOfItsOwnAndNoByte() {
        GlobalPtr empty = attach(0);
        assertNotEquals(attach(0), empty);
        assertEquals(0, read(empty, 0).length);
        assertEveryAccessIsRefused(empty, "out of range");
    }

    @Test
    void segmentsDoNotOverlap() {
        List<GlobalPtr> segments = new ArrayList<>();
        for (int index = 0; index < 100; index++) {
            segments.add(attach(16));
            memory.put(segments.getLast(), MemorySegment.ofArray(new long[] {index, ~index}));
        }
        for (int index = 0; index < segments.size(); index++) {
            assertEquals(index, memory.getLong(segments.get(index)));
            assertEquals(~index, memory.getLong(segments.get(index).plus(8)));
        }
    }

    @Test
    void aPointerSurvivesBeingStoredMarkedAndMoved() {
        GlobalPtr link = attach(8);
        GlobalPtr node = attach(64);
        memory.putLong(node.plus(56), 42);
        memory.putLong(link, node.plus(64).withMark(5).bits());

        GlobalPtr loaded = new GlobalPtr(memory.getLong(link));
        assertEquals(5, loaded.mark());
        assertEquals(42, memory.getLong(loaded.unmarked().plus(-8)));
        assertEquals(node, loaded.unmarked().plus(-64));
    }

    @Test
    void nullIsRefused() {
        assertEveryAccessIsRefused(GlobalPtr.NULL, "is null");
        assertEveryAccessIsRefused(GlobalPtr.NULL.withMark(1), "is null");
        assertEveryAccessIsRefused(GlobalPtr.NULL.plus(8), "arithmetic");
    }

    @Test
    void aStalePointerIsRefusedThoughItsMemoryIsInUseAgain() {
        int bytes = 256 << 10;
        GlobalPtr stale = attach(bytes);
        memory.putLong(stale, 1);
        detach(stale);
        assertEveryAccessIsRefused(stale, "stale");

        GlobalPtr successor = attach(bytes);
        assertEveryAccessIsRefused(stale, "stale");
        assertOwnerSees(new byte[bytes], successor);
    }

    @Test
    void anAccessThatEndsPastTheSegmentIsRefusedAndOneThatEndsWithItIsNot() {
        GlobalPtr segment = attach(24);
        GlobalPtr odd = attach(21);
        for (Access access : Access.ALL) {
            assertRefused(access, segment.plus(24), "out of range");
            assertRefused(access, odd.plus(access.bytes() == 8 ? 16 : 20), "out of range");
        }
        assertOwnerSees(new byte[24], segment);
        assertOwnerSees(new byte[21], odd);
        Access.ALL.forEach(access -> access.apply(memory, segment.plus(24 - access.bytes())));
    }

    @Test
    void arithmeticNeverReachesANeighbour() {
        GlobalPtr before = attach(16);
        GlobalPtr segment = attach(16);
        GlobalPtr after = attach(16);
        for (long distance : new long[] {-8, -16, -32, 32, 64, 1L << 37, 1L << 54, Long.MAX_VALUE, Long.MIN_VALUE}) {
            assertEveryAccessIsRefused(segment.plus(distance), "arithmetic");
        }
        assertOwnerSees(new byte[16], before);
        assertOwnerSees(new byte[16], after);
    }

    @Test
    void aMisalignedOrMarkedWordIsRefused() {
        GlobalPtr segment = attach(32);
        for (Access access : Access.ALL) {
            for (int offset = 1; offset < access.alignment(); offset++) {
                assertRefused(access, segment.plus(8 + offset), "misaligned");
                assertRefused(access, segment.withMark(offset), "misaligned");
            }
        }
        assertOwnerSees(new byte[32], segment);
    }

    @Test
    void aPointerToARankThatDoesNotExistIsRefused() {
        long withoutRank = attach(8).bits() & ((1L << RANK_SHIFT) - 1);
        for (long rank : new long[] {pgas.size(), 1023}) {
            assertEveryAccessIsRefused(new GlobalPtr(rank << RANK_SHIFT | withoutRank), "made up");
        }
    }

    @Test
    void madeUpPointersAreRefusedAndTheOwnerLivesOn() {
        GlobalPtr witness = attach(64);
        SplittableRandom random = new SplittableRandom(1);
        for (int attempt = 0; attempt < 4000; attempt++) {
            long bits = (long) owner() << RANK_SHIFT | random.nextLong(1L << RANK_SHIFT);
            assertRefused(Access.ALL.get(attempt % Access.ALL.size()), new GlobalPtr(bits), "made up");
        }
        assertOwnerSees(new byte[64], witness);
    }

    private static void assertEveryAccessIsRefused(GlobalPtr pointer, String reason) {
        Access.ALL.forEach(access -> assertRefused(access, pointer, reason));
    }

    private static void assertRefused(Access access, GlobalPtr pointer, String reason) {
        String message = assertThrows(
                        InvalidPointerException.class,
                        () -> access.apply(memory, pointer),
                        access.name() + " " + pointer)
                .getMessage();
        assertTrue(message.startsWith(pointer.toString()) && message.contains(reason), message);
    }
}
