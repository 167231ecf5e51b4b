package io.pgas.benchmarks.workers;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.benchmarks.report.Unit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** What a bulk put sends: random bytes off the Java heap, with a number at each end that changes for every put. */
final class Block {
    static final long LAST_WORD = Unit.BLOCK_BYTES - Long.BYTES;
    private static final long PAGE = 4096;

    final MemorySegment bytes = allocate();
    private long stamp = System.nanoTime();

    Block() {
        SplittableRandom random = new SplittableRandom(1);
        for (long offset = 0; offset <= LAST_WORD; offset += Long.BYTES) {
            bytes.set(JAVA_LONG, offset, random.nextLong());
        }
    }

    static MemorySegment allocate() {
        return Arena.ofAuto().allocate(Unit.BLOCK_BYTES, PAGE);
    }

    /** Changes the numbers and returns the new one. */
    long restamp() {
        bytes.set(JAVA_LONG, 0, ++stamp);
        bytes.set(JAVA_LONG, LAST_WORD, stamp);
        return stamp;
    }

    void checkCopy(MemorySegment copy) {
        Worker.check(bytes.mismatch(copy) < 0, "the block's copy differs");
    }
}
