package io.pgas.internal.pool;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolTest {
    private static final int KIND = 9;

    /** Slabs of many blocks and batches of many retirements, at a size that an array can hold. */
    private static final PoolGeometry SMALL = new PoolGeometry(16 * PAGE_BYTES, 1 << 16, 24, 8, 1, 15);

    private final ArrayWorld world = new ArrayWorld(1, 4096, SMALL);
    private final Participant owner = world.join(0);
    private final Pool pool = owner.pools(0).create(KIND);
    private final long emptyBytes = world.reservedBytes();

    @Test
    void blocksOfAnySizeNeverOverlapAndAllMemoryComesBack() {
        Random random = new Random(1);
        TreeMap<Long, Integer> live = new TreeMap<>();
        for (int round = 0; round < 20_000; round++) {
            try (Guard guard = pool.enter()) {
                if (live.size() < 100 + random.nextInt(200)) {
                    int bytes = 1 + random.nextInt(1 << (random.nextInt(40) == 0 ? 17 : 9));
                    long block = guard.allocate(bytes);
                    Map.Entry<Long, Integer> before = live.lowerEntry(block + bytes);
                    assertTrue(before == null || before.getKey() + before.getValue() <= block, "overlap");
                    assertEquals(0, block % Pool.BLOCK_ALIGNMENT);
                    pool.memory().putLongPlain(block, -1);
                    pool.memory().write(block + bytes - 1, new byte[] {-1}, 0, 1);
                    live.put(block, bytes);
                } else {
                    Long block = live.floorKey(random.nextLong(live.firstKey(), live.lastKey() + PAGE_BYTES));
                    live.remove(block);
                    guard.retire(block);
                }
            }
        }
        retireAll(pool, live.keySet());
        owner.pools(0).tidy();
        assertEquals(new Pool.Usage(PAGE_BYTES, 0), pool.usage());
        // A split extent keeps its page of states.
        assertEquals(emptyBytes + (splitExtents() - 1) * PAGE_BYTES, world.reservedBytes());
    }

    @Test
    void compactionReleasesAPoolWhoseDestroyerAndLastOperationMissedEachOther() {
        Guard last = pool.enter();
        last.allocate(1 << 20);
        pool.destroy();
        // The outcome if the operation finds the pool live while its unpinning is still in a store buffer.
        last.release();
        owner.pools(0).compactInBackground();
        assertEquals(emptyBytes - PAGE_BYTES, world.reservedBytes());
    }

    @Test
    void aProtectedBlockIsNotReusedUntilItsHazardGoes() {
        long block = allocate(pool, 64);
        Guard reader = view(world.join(0)).enter();
        reader.protect(Guard.HAZARDS - 1, block);
        retireAll(pool, List.of(block));
        for (int round = 0; round < 1000; round++) {
            long other = allocate(pool, 64);
            assertNotEquals(block, other);
            retireAll(pool, List.of(other));
        }
        owner.pools(0).tidy();
        assertEquals(1, pool.usage().blocks());
        reader.close();
        assertEquals(0, pool.usage().blocks());
    }

    @Test
    void whatADeadMapperProtectedOrRetiredIsAdopted() {
        long guarded = allocate(pool, 64);
        Participant doomed = world.join(0);
        Guard abandoned = view(doomed).enter();
        abandoned.protect(0, guarded);
        abandoned.retire(abandoned.allocate(64));
        retireAll(pool, List.of(guarded));
        owner.pools(0).tidy();
        assertEquals(2, pool.usage().blocks(), "a stopped mapper is not a dead one");
        doomed.kill();
        owner.pools(0).tidy();
        assertEquals(0, pool.usage().blocks());
    }

    @Test
    void moreStalledOperationsThanFirstGuardsDoNotStopTheNext() {
        List<Long> blocks = Stream.generate(() -> allocate(pool, 64)).limit(100).toList();
        List<Guard> stalled = new ArrayList<>();
        for (long block : blocks) {
            stalled.add(pool.enter());
            stalled.getLast().protect(0, block);
        }
        retireAll(pool, blocks);
        owner.pools(0).tidy();
        assertEquals(blocks.size(), pool.usage().blocks());
        stalled.forEach(Guard::close);
        assertEquals(0, pool.usage().blocks());
    }

    @Test
    void aNewcomerToAFullHeapCanRemoveAndTheRoomServesAnotherPoolAndSize() {
        Pool other = owner.pools(0).create(KIND);
        world.heap(0).limitTo(world.reservedBytes() + 40 * PAGE_BYTES);
        List<Long> blocks = new ArrayList<>();
        assertThrows(OutOfGlobalMemoryException.class, () -> {
            while (blocks.size() < 10_000) {
                blocks.add(allocate(pool, 100));
            }
        });
        assertTrue(
                blocks.size() * 112L > (39 - splitExtents()) * PAGE_BYTES, "only " + blocks.size() + " blocks fitted");
        assertThrows(OutOfGlobalMemoryException.class, () -> allocate(other, 16));
        retireAll(view(world.join(-1)), blocks);
        assertNotEquals(0, allocate(other, 35 * PAGE_BYTES));
    }

    @Test
    void destroyingWaitsForNobodyAndTheLastToLeaveGivesTheMemoryBack() {
        long block = allocate(pool, 3 * PAGE_BYTES);
        Guard late = view(world.join(0)).enter();
        pool.destroy();
        assertThrows(IllegalStateException.class, pool::enter);
        pool.memory().putLongPlain(block, 1);
        late.retire(late.allocate(16));
        late.close();
        assertEquals(emptyBytes - PAGE_BYTES, world.reservedBytes());
    }

    @Test
    void aDestroyedPoolsHandlesAndRetiredBlocksDoNotTouchItsSuccessor() {
        long block = allocate(pool, 64);
        Pool bystander = owner.pools(0).create(KIND);
        retireAll(pool, List.of(block));
        // This takes the guard that still lists the block, out of the destroyer's reach.
        Guard busy = bystander.enter();
        pool.destroy();
        Pool successor = owner.pools(0).create(KIND);
        assertEquals(pool.root(), successor.root());
        assertEquals(block, allocate(successor, 64));
        busy.close();
        pool.destroy();
        assertThrows(IllegalStateException.class, pool::enter);
        assertEquals(1, successor.usage().blocks());
    }

    @Test
    void probingTellsBlocksFromOtherAddressesAndKeepsAFreedOneReadable() {
        long block = allocate(pool, 64);
        long foreign = allocate(owner.pools(0).create(KIND), 64);
        try (Guard guard = pool.enter()) {
            for (long address : new long[] {0, -16, block + 16, foreign, pool.root(), Long.MAX_VALUE}) {
                assertFalse(guard.probe(0, address), "address " + address);
            }
            pool.memory().putLongPlain(block, 7);
            guard.free(block);
            assertTrue(guard.probe(0, block));
            owner.pools(0).tidy();
            assertEquals(7, pool.memory().getLongPlain(block));
        }
    }

    @Test
    void tenSmallBlocksOfDifferentSizesShareOnePage() {
        IntStream.rangeClosed(1, 10).forEach(index -> allocate(pool, 32 * index));
        assertEquals(new Pool.Usage(2 * PAGE_BYTES, 10), pool.usage());
    }

    @Test
    void theAddressesOfSmallPoolsAreReusedAndLeaveRoomForLargeBlocks() {
        for (int round = 0; round < 3; round++) {
            List<Pool> many = Stream.generate(() -> owner.pools(0).create(KIND))
                    .limit(900)
                    .toList();
            many.forEach(each -> allocate(each, 40));
            retireAll(pool, List.of(allocate(pool, 1500 * PAGE_BYTES)));
            many.forEach(Pool::destroy);
        }
        assertEquals(1 + 1801 / 15, splitExtents());
    }

    @Test
    void madeUpTokensAndSizesAreRefused() {
        for (long token : new long[] {0, -1, pool.token() + (1 << 25)}) {
            assertThrows(IllegalArgumentException.class, () -> owner.pools(0).open(token, KIND));
        }
        assertThrows(IllegalArgumentException.class, () -> owner.pools(0).open(pool.token(), KIND + 1));
        assertThrows(IllegalStateException.class, owner.pools(0).open(pool.token() + 1, KIND)::enter);
        assertThrows(IllegalArgumentException.class, () -> allocate(pool, 0));
        assertThrows(IllegalArgumentException.class, () -> allocate(pool, Pool.MAX_BLOCK_BYTES + 1));
    }

    private long splitExtents() {
        CellTable cells = owner.pools(0).cells;
        return IntStream.range(0, cells.extents()).filter(cells::isSplit).count();
    }

    private Pool view(Participant mapper) {
        return mapper.pools(0).open(pool.token(), KIND);
    }

    private static long allocate(Pool from, int bytes) {
        try (Guard guard = from.enter()) {
            return guard.allocate(bytes);
        }
    }

    private static void retireAll(Pool from, Iterable<Long> blocks) {
        try (Guard guard = from.enter()) {
            blocks.forEach(guard::retire);
        }
    }
}
