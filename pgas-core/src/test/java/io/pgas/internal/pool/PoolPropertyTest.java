package io.pgas.internal.pool;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.memory.Memory;
import io.pgas.property.Filled;
import io.pgas.property.Move;
import io.pgas.property.Sizes;
import io.pgas.testing.MustFail;
import io.pgas.testing.ScratchHeap;
import java.util.ArrayList;
import java.util.List;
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
class PoolPropertyTest {
    private static final int LIMIT = 1 << 20;
    private static final int KIND = 9;
    private static final int MOST_READERS = 5;

    /** The heap's own pages, and those of the guards and the cell table, which are kept for good. */
    private static final int PERMANENT_BYTES = 96 << 10;

    enum Action {
        ALLOCATE,
        RETIRE,
        BEGIN_READ,
        END_READ,
        TIDY,
        DESTROY
    }

    @Property(seed = "1")
    void blocksAreDisjointKeptUnderAHazardAndAllGivenBack(
            @ForAll("moves") List<Move<Action>> moves, @ForAll boolean tiny) {
        boolean filledUp = play(moves, tiny ? PoolGeometry.TINY : PoolGeometry.STANDARD, true);
        Statistics.label("ran out of memory").collect(filledUp);
        Statistics.label("ran out of memory").coverage(seen -> seen.check(true).count(count -> count > 0));
    }

    @Property(seed = "1", shrinking = ShrinkingMode.OFF)
    @PerProperty(MustFail.class)
    void aFreeWithoutAHazardScanIsCaught(@ForAll("moves") List<Move<Action>> moves) {
        play(moves, PoolGeometry.STANDARD, false);
    }

    @Property(seed = "2", tries = 2000)
    void aSizeGetsTheSmallestClassThatHoldsIt(@ForAll("blockSizes") int bytes) {
        int sizeClass = SizeClasses.of(bytes);
        assertTrue(SizeClasses.bytes(sizeClass) >= bytes);
        assertTrue(sizeClass == 0 || SizeClasses.bytes(sizeClass - 1) < bytes);
        assertTrue(SizeClasses.bytes(sizeClass) - bytes < Math.max(Pool.BLOCK_ALIGNMENT, bytes / 8 + 1));
        assertEquals(0, SizeClasses.bytes(sizeClass) % Pool.BLOCK_ALIGNMENT);
    }

    @Provide
    Arbitrary<Integer> blockSizes() {
        return Sizes.upToBits(26).map(bytes -> Math.clamp(bytes, 1, Pool.MAX_BLOCK_BYTES));
    }

    @Provide
    Arbitrary<List<Move<Action>>> moves() {
        Arbitrary<Action> common = Arbitraries.of(Action.ALLOCATE, Action.ALLOCATE, Action.RETIRE, Action.BEGIN_READ);
        Arbitrary<Action> actions = Arbitraries.oneOf(common, common, common, common, Arbitraries.of(Action.class));
        return Move.games(actions, Arbitraries.oneOf(Sizes.upToBits(6), Sizes.upToBits(18)), 1, 400);
    }

    /** Tells whether the heap filled up. */
    private static boolean play(List<Move<Action>> moves, PoolGeometry geometry, boolean scanning) {
        try (HeapFile file = ScratchHeap.create(0, 1, false, LIMIT)) {
            Model model = new Model(file.heap(), geometry, scanning);
            moves.forEach(model::apply);
            model.finish();
            return model.filledUp;
        }
    }

    private static final class Model {
        private record Block(Pool pool, Filled range) {}

        private record Reader(Guard guard, Filled range) {}

        private final Heap heap;
        private final Memory memory;
        private final Pools pools;
        private final boolean scanning;
        private final List<Pool> open = new ArrayList<>();
        private final List<Block> blocks = new ArrayList<>();
        private final List<Reader> readers = new ArrayList<>();
        private int serial;
        boolean filledUp;

        Model(Heap heap, PoolGeometry geometry, boolean scanning) {
            this.heap = heap;
            this.memory = heap.memory();
            this.pools = new Pools(memory, heap.poolZone(), geometry);
            this.scanning = scanning;
            for (int count = 0; count < 3; count++) {
                open.add(pools.create(KIND));
            }
            // Guards are made now, because a full heap would have this one thread wait for its own.
            List<Guard> guards = new ArrayList<>();
            while (guards.size() < MOST_READERS + 2) {
                guards.add(open.getFirst().enter());
            }
            guards.forEach(Guard::close);
        }

        void apply(Move<Action> move) {
            if (move.action() == Action.ALLOCATE) {
                allocate(open.get(move.which() % open.size()), move.bytes());
            } else if (move.action() == Action.RETIRE && !blocks.isEmpty()) {
                retire(blocks.remove(move.which() % blocks.size()));
            } else if (move.action() == Action.BEGIN_READ && !blocks.isEmpty() && readers.size() < MOST_READERS) {
                beginRead(blocks.get(move.which() % blocks.size()), move.bytes() % Guard.HAZARDS);
            } else if (move.action() == Action.END_READ && !readers.isEmpty()) {
                endRead(readers.remove(move.which() % readers.size()));
            } else if (move.action() == Action.TIDY) {
                pools.tidy();
            } else if (move.action() == Action.DESTROY && open.size() > 1) {
                destroy(open.remove(move.which() % open.size()));
            }
        }

        void finish() {
            blocks.forEach(this::retire);
            readers.forEach(this::endRead);
            pools.tidy();
            open.forEach(pool -> assertEquals(new Pool.Usage(Memory.PAGE_BYTES, 0), pool.usage()));
            open.forEach(Pool::destroy);
            assertTrue(heap.reservedBytes() <= PERMANENT_BYTES, () -> heap.reservedBytes() + " bytes stay reserved");
        }

        private void allocate(Pool pool, int bytes) {
            try (Guard guard = pool.enter()) {
                long address = guard.allocate(bytes);
                assertEquals(0, address % Pool.BLOCK_ALIGNMENT);
                blocks.forEach(block -> block.range.assertApartFrom(address, bytes));
                readers.forEach(reader -> reader.range.assertApartFrom(address, bytes));
                blocks.add(new Block(pool, Filled.fill(memory, address, bytes, serial++)));
            } catch (OutOfGlobalMemoryException full) {
                filledUp = true;
            }
        }

        private void retire(Block block) {
            block.range.assertIntact(memory);
            try (Guard guard = block.pool.enter()) {
                if (scanning) {
                    guard.retire(block.range.address());
                } else {
                    guard.free(block.range.address());
                }
            }
        }

        private void beginRead(Block block, int slot) {
            Guard guard = block.pool.enter();
            assertTrue(guard.probe(slot, block.range.address()), "a live block is not recognized");
            readers.add(new Reader(guard, block.range));
        }

        private void endRead(Reader reader) {
            reader.range.assertIntact(memory);
            reader.guard.close();
        }

        private void destroy(Pool pool) {
            pool.destroy();
            blocks.removeIf(block -> block.pool.equals(pool));
            assertThrows(IllegalStateException.class, pool::enter);
        }
    }
}
