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

    SharedMemory() {
        Pgas pgas = Ranks.join();
        memory = pgas.memory();
        List<GlobalPtr> words = pgas.allGather(pgas.attach(Long.BYTES).pointer());
        words.forEach(each -> Worker.check(memory.getLong(each) == 0, "a new word is not zero"));
        word = words.getLast();
        block = pgas.allGather(pgas.attach(Unit.BLOCK_BYTES).pointer()).getLast();
        pgas.barrier();
    }
}
