package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;

/** Work for a new deployment whose rival has already warmed up for the same work, and played it, in an earlier row. */
public record LateWork(Work work) implements Work {
    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        return work.play(group, length);
    }

    /** May take as long as the rival has had for both rows. */
    @Override
    public void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException {
        work.warm(group, limit.multipliedBy(2));
    }
}
