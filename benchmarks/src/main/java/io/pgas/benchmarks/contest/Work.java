package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;

/** What a squad does in a round. */
public interface Work {
    /** Plays a round of about {@code length}, and fails if a result is wrong. */
    Sample play(Squad squad, Duration length) throws IOException, InterruptedException;

    /** Gets ready for the rounds, in about {@code limit} at most. */
    void warm(Squad squad, Duration limit) throws IOException, InterruptedException;
}
