package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;

/** Work that several callers do at once, whose figure is the slowest one's time over the quickest one's. */
public record FairnessWork(AskedWork work) implements Work {
    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        DoubleSummaryStatistics costs = work.askEach(group, length.multipliedBy(work.stretch())).stream()
                .mapToDouble(Sample::cost)
                .summaryStatistics();
        return Sample.of(costs.getMax() / costs.getMin());
    }

    @Override
    public void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException {
        work.warm(group, limit);
    }
}
