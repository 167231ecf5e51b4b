package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;

/** What a group does in a round. */
public interface Work {
    /** Plays a round of about {@code length}, and fails if a result is wrong. */
    Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException;

    /** Gets ready for the rounds, in about {@code limit} at most. */
    void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException;
}
