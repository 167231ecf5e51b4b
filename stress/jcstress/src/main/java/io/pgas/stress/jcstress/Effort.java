package io.pgas.stress.jcstress;

import org.openjdk.jcstress.Options;
import org.openjdk.jcstress.infra.runners.SpinLoopStyle;

/** How long and in what batches a fork runs. Parsing options instead would count the CPUs by loading them, once for each. */
final class Effort extends Options {
    static final int LONGEST_BATCH = 1024;

    /** The batch of tests that take microseconds. jcstress tries many sizes first, which for those would outlast the test. */
    static final int SHORT_BATCH = 16;

    private static final int HEAP_MEBIBYTES = 256;

    private final int millis;
    private final boolean slow;

    Effort(int millis, boolean slow) {
        super(new String[0]);
        this.millis = millis;
        this.slow = slow;
    }

    @Override
    public int getTime() {
        return millis;
    }

    @Override
    public int getIterations() {
        return 1;
    }

    @Override
    public int getStrideSize() {
        return slow ? 2 : 32;
    }

    @Override
    public int getStrideCount() {
        return (slow ? SHORT_BATCH : LONGEST_BATCH) / getStrideSize();
    }

    /** An actor that waits for another must leave a core to the progress threads. */
    @Override
    public SpinLoopStyle getSpinStyle() {
        return slow ? SpinLoopStyle.THREAD_YIELD : SpinLoopStyle.THREAD_SPIN_WAIT;
    }

    @Override
    public int getHeapPerForkMb() {
        return HEAP_MEBIBYTES;
    }

    @Override
    public int getMaxFootprintMb() {
        return HEAP_MEBIBYTES / 2;
    }
}
