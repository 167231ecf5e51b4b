package io.pgas.collections.internal.work;

import io.pgas.collections.internal.shard.Shard;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;

/** Reads the dead letters of each lane of each partition, and holds one page at a time. A job keeps its slot, so none comes twice. */
final class DeadLetterReader extends Spliterators.AbstractSpliterator<byte[]> {
    private final List<Shard<LeasedJobs>> partitions;
    private Iterator<JobPages.Job> page = Collections.emptyIterator();
    private int lanesRead;
    private long nextSlot;

    DeadLetterReader(List<Shard<LeasedJobs>> partitions) {
        super(Long.MAX_VALUE, NONNULL);
        this.partitions = partitions;
    }

    @Override
    public boolean tryAdvance(Consumer<? super byte[]> action) {
        while (!page.hasNext()) {
            if (lanesRead == partitions.size() * LeasedJobs.LANES) {
                return false;
            }
            readPage(partitions.get(lanesRead / LeasedJobs.LANES), lanesRead % LeasedJobs.LANES);
        }
        action.accept(page.next().bytes());
        return true;
    }

    private void readPage(Shard<LeasedJobs> partition, int lane) {
        // Counting also makes dead letters of the jobs whose last lease has ended.
        if (lane == 0 && nextSlot == 0 && WorkHandle.count(partition, WorkOperations.COUNT_DEAD_LETTERS) == 0) {
            lanesRead += LeasedJobs.LANES;
            return;
        }
        JobPages.Page read =
                partition.get(WorkOperations.DEAD_LETTER_PAGE, new JobPages.Query(lane, nextSlot, 0, Long.MAX_VALUE));
        page = read.jobs().iterator();
        nextSlot = read.next();
        lanesRead += nextSlot == 0 ? 1 : 0;
    }
}
