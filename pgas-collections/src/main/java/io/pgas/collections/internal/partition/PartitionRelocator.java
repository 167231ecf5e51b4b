package io.pgas.collections.internal.partition;

import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Evacuation;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Relocator;

/**
 * Moves a {@link Partition}'s blocks for compaction, and shrinks its table.
 *
 * <p><b>Correctness.</b> A node moves as a value is replaced: one CAS marks it and makes its copy its successor. That fails if the
 * entry has changed meanwhile, and otherwise changes nothing that a caller can see. A block's header is only a hint at where the
 * list may hold it; nothing is copied until a search has found it there. A mover that dies leaks the copy or the original.
 * {@link BucketTable} has the argument for the other blocks.
 */
public final class PartitionRelocator implements Relocator {
    private final Partition partition;
    private final Memory memory;

    public PartitionRelocator(Pool pool, BucketGeometry geometry) {
        this.partition = new Partition(pool, geometry);
        this.memory = pool.memory();
    }

    @Override
    public void relocate(Guard guard, Evacuation evacuation) {
        Cursor cursor = Cursor.of(guard, partition);
        evacuation.forEachBlock(block -> move(cursor, block, evacuation));
        partition.table.relocate(cursor, evacuation);
        ChangeFeed.blocksOf(partition.pool()).relocate(guard, evacuation);
    }

    @Override
    public void shrink(Guard guard, Evacuation evacuation) {
        partition.table.shrink(Cursor.of(guard, partition), evacuation);
    }

    @Override
    public boolean walks() {
        return false;
    }

    private void move(Cursor cursor, long block, Evacuation evacuation) {
        cursor.guard.abortIfClosing();
        long hash = Nodes.hash(memory.getLongVolatile(block + Nodes.HEADER));
        while (cursor.seekNode(hash, block)) {
            long copy = evacuation.allocate(cursor.nodeBytes());
            if (copy == 0) {
                return;
            }
            if (partition.move(cursor, copy)) {
                return;
            }
            cursor.guard.free(copy);
        }
    }
}
