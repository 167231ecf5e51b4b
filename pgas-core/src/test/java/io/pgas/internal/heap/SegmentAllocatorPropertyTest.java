package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.InvalidPointerException;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.memory.Memory;
import io.pgas.property.Filled;
import io.pgas.property.Move;
import io.pgas.property.Sizes;
import io.pgas.testing.MustFail;
import io.pgas.testing.ScratchHeap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

@StatisticsReport(onFailureOnly = true)
class SegmentAllocatorPropertyTest {
    private static final int LIMIT = 2 << 20;

    /** The control pages, the guards, and a chunk of the table for each width. */
    private static final int METADATA_BYTES = 128 << 10;

    enum Action {
        ATTACH,
        DETACH,
        BEGIN_ACCESS,
        END_ACCESS
    }

    @Property(seed = "1")
    void segmentsAreZeroedDisjointKeptUnderAnAccessAndAllGivenBack(@ForAll("moves") List<Move<Action>> moves) {
        Statistics.label("ran out of memory").collect(play(moves, true));
        Statistics.label("ran out of memory").coverage(seen -> seen.check(true).count(count -> count > 0));
    }

    @Property(seed = "1", shrinking = ShrinkingMode.OFF)
    @PerProperty(MustFail.class)
    void anAccessWithoutAGuardIsCaught(@ForAll("moves") List<Move<Action>> moves) {
        play(moves, false);
    }

    @Property(seed = "2")
    void anAccessIsAllowedExactlyInsideItsSegment(
            @ForAll("sizes") long bytes, @ForAll("sizes") long offset, @ForAll("sizes") long length) {
        try (HeapFile file = ScratchHeap.create(0, 1, false, LIMIT)) {
            SegmentAccess access = file.heap().access();
            long start = new SegmentAllocator(file.heap()).attach(bytes).bits;
            for (long tried : List.of(length, bytes - offset, bytes - offset + 1, -length - 1, Long.MAX_VALUE)) {
                long pointer = PointerLayout.plus(start, offset);
                if (tried >= 0 && tried <= bytes - offset) {
                    access.pin(pointer, tried, 1).close();
                } else {
                    assertThrows(InvalidPointerException.class, () -> access.pin(pointer, tried, 1));
                }
            }
            assertEquals(Set.of(), file.heap().guards().guardedEntries());
        }
    }

    @Provide
    Arbitrary<Long> sizes() {
        return Sizes.upToBits(18);
    }

    @Provide
    Arbitrary<List<Move<Action>>> moves() {
        Arbitrary<Action> actions = Arbitraries.of(Action.class);
        return Move.games(Arbitraries.oneOf(actions, actions, Arbitraries.just(Action.ATTACH)), sizes(), 0, 250);
    }

    /** Tells whether the heap filled up. */
    private static boolean play(List<Move<Action>> moves, boolean guarded) {
        try (HeapFile file = ScratchHeap.create(0, 1, false, LIMIT)) {
            Model model = new Model(file.heap(), guarded);
            moves.forEach(model::apply);
            model.finish();
            return model.filledUp;
        }
    }

    private static final class Model {
        private record Live(AttachedSegment segment, Filled range) {}

        private record Access(Runnable end, Filled range) {}

        private final FormattedHeap heap;
        private final Memory memory;
        private final SegmentAllocator allocator;
        private final boolean guarded;
        private final List<Live> live = new ArrayList<>();
        private final List<Access> accesses = new ArrayList<>();
        private final Set<Long> stale = new HashSet<>();
        private int serial;
        boolean filledUp;

        Model(FormattedHeap heap, boolean guarded) {
            this.heap = heap;
            this.memory = heap.memory();
            this.allocator = new SegmentAllocator(heap);
            this.guarded = guarded;
        }

        void apply(Move<Action> move) {
            if (move.action() == Action.ATTACH) {
                attach(move.bytes());
            } else if (move.action() == Action.END_ACCESS && !accesses.isEmpty()) {
                end(accesses.remove(move.which() % accesses.size()));
            } else if (move.action() == Action.DETACH && !live.isEmpty()) {
                detach(live.remove(move.which() % live.size()));
            } else if (move.action() == Action.BEGIN_ACCESS && !live.isEmpty()) {
                begin(live.get(move.which() % live.size()));
            }
        }

        void finish() {
            live.forEach(this::detach);
            accesses.forEach(this::end);
            for (long pointer : stale) {
                assertThrows(InvalidPointerException.class, () -> heap.access().pin(pointer, 0, 1));
            }
            assertThrows(OutOfGlobalMemoryException.class, () -> allocator.attach(LIMIT));
            assertTrue(heap.reservedBytes() <= METADATA_BYTES, () -> heap.reservedBytes() + " bytes stay reserved");
        }

        private void attach(int bytes) {
            AttachedSegment segment;
            try {
                segment = allocator.attach(bytes);
            } catch (OutOfGlobalMemoryException full) {
                assertTrue(heap.reservedBytes() + Math.max(bytes, 256 << 10) + METADATA_BYTES > LIMIT, "room is left");
                filledUp = true;
                return;
            }
            long address = segment.address;
            assertTrue(!stale.contains(segment.bits) && address % Long.BYTES == 0);
            live.forEach(other -> other.range.assertApartFrom(address, bytes));
            accesses.forEach(access -> access.range.assertApartFrom(address, bytes));
            assertTrue(memory.matches(address, new byte[bytes], 0, bytes), "a new segment is not zeroed");
            live.add(new Live(segment, Filled.fill(memory, address, bytes, serial++)));
        }

        private void detach(Live target) {
            target.range.assertIntact(memory);
            target.segment.close();
            stale.add(target.segment.bits);
        }

        private void begin(Live target) {
            SegmentAccess.Pin pin = heap.access().pin(target.segment.bits, target.range.length(), 1);
            assertEquals(target.range.address(), pin.address());
            if (!guarded) {
                pin.close();
            }
            accesses.add(new Access(guarded ? pin::close : () -> {}, target.range));
        }

        private void end(Access access) {
            access.range.assertIntact(memory);
            access.end.run();
        }
    }
}
