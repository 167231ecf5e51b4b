package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.report.Sample;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Work for which each round starts a new job. */
public final class FreshWork implements Work {
    /** Runs a job to its end and returns its output. */
    public interface Job {
        String run(ProcessGroup group) throws IOException, InterruptedException;
    }

    private final Job job;
    private final Pattern expected;

    /**
     * Takes what the job's output must contain. If that has a group, it gives the cost in milliseconds. Otherwise the
     * cost is the time from starting the job to its exit.
     */
    public FreshWork(Job job, String expected) {
        this.job = job;
        this.expected = Pattern.compile(expected);
    }

    @Override
    public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
        long start = System.nanoTime();
        String output = job.run(group);
        double elapsed = (double) (System.nanoTime() - start);
        Matcher matcher = expected.matcher(output);
        if (!matcher.find()) {
            throw new IOException("its output lacks " + expected + ": " + output);
        }
        return Sample.of(matcher.groupCount() == 0 ? elapsed : Double.parseDouble(matcher.group(1)) * 1e6);
    }

    /** Brings the program's files into the page cache. */
    @Override
    public void warm(ProcessGroup group, Duration limit) throws IOException, InterruptedException {
        job.run(group);
    }
}
