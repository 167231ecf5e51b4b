package io.pgas.benchmarks.workers;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.benchmarks.report.Unit;
import java.util.List;

/** A word and a block on the last rank of a job, whose ranks have all talked to each other. */
final class SharedMemory {
    final GlobalMemory memory;
    final GlobalPtr word;
    final GlobalPtr block;
    long blocksPut;

    SharedMemory() {
        Pgas pgas = Ranks.join();
        memory = pgas.memory();
        List<GlobalPtr> words = pgas.allGather(pgas.attach(Long.BYTES).pointer());
        words.forEach(each -> Worker.check(memory.getLong(each) == 0, "a new word is not zero"));
        word = words.getLast();
        // Each caller has a block of its own there.
        long blocks = (long) Unit.BLOCK_BYTES * Math.max(1, pgas.size() - 1);
        block = pgas.allGather(pgas.attach(blocks).pointer())
                .getLast()
                .plus((long) Unit.BLOCK_BYTES * pgas.rank() % blocks);
        pgas.barrier();
    }
}
