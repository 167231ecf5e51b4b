package io.pgas.cli.internal.launch;

import io.pgas.PgasException;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Starts a job's ranks, passes their output on, and ends them all when one fails or the launcher is told to stop. */
public final class Job {
    private sealed interface Event {}

    private record Exited(RankProcess rank) implements Event {}

    private record OutputLost() implements Event {}

    private final JobSpec spec;
    private final JobFiles files;
    private final List<RankProcess> ranks = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final Terminal terminal = new Terminal(this::loseOutput);
    private volatile @Nullable IOException outputFailure;
    private volatile boolean interrupted;
    private boolean ended;

    private Job(JobSpec spec) throws IOException {
        this.spec = spec;
        files = new JobFiles();
    }

    /**
     * Runs a job and returns 0, or the status of the rank that failed first. The ranks die with the calling thread.
     *
     * @throws PgasException if the job cannot start, or its output cannot be written
     */
    public static int run(JobSpec spec) throws InterruptedException {
        try {
            Job job = new Job(spec);
            Runtime.getRuntime().addShutdownHook(new Thread(job::interrupt, "end the job"));
            return job.run();
        } catch (IOException failure) {
            throw new PgasException("cannot start " + spec.program() + ": " + failure, failure);
        }
    }

    private int run() throws IOException, InterruptedException {
        RankProcess culprit;
        try {
            List<String> command = RankCommand.prepare(spec, files);
            for (int rank = 0; rank < spec.size(); rank++) {
                start(rank, command);
            }
            culprit = awaitFailure();
        } finally {
            end();
        }
        drain();
        if (culprit != null) {
            if (!interrupted) {
                System.err.println("pgas: " + culprit.describeFailure());
            }
            return culprit.status();
        }
        IOException failure = outputFailure;
        if (failure != null) {
            throw new PgasException("cannot write the ranks' output: " + failure.getMessage(), failure);
        }
        return 0;
    }

    private synchronized void start(int rank, List<String> command) throws IOException {
        if (ended) {
            return;
        }
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
        builder.environment().putAll(spec.settings());
        builder.environment().put("PGAS_CLUSTER", files.cluster());
        builder.environment().put("PGAS_SIZE", Integer.toString(spec.size()));
        builder.environment().put("PGAS_RANK", Integer.toString(rank));
        Process process = builder.start();
        RankProcess started = new RankProcess(rank, process, terminal);
        ranks.add(started);
        var _ = process.onExit().thenRun(() -> events.add(new Exited(started)));
    }

    /** Returns the rank to blame, or null once all have succeeded or nobody takes their output. */
    private @Nullable RankProcess awaitFailure() throws InterruptedException {
        for (int running = ranks.size(); running > 0; running--) {
            if (!(events.take() instanceof Exited(RankProcess rank))) {
                return null;
            }
            if (rank.status() != 0) {
                return RootCause.find(rank, ranks);
            }
        }
        return null;
    }

    private void loseOutput(IOException failure) {
        if (outputFailure == null) {
            outputFailure = failure;
            events.add(new OutputLost());
        }
    }

    private void interrupt() {
        interrupted = true;
        try {
            end();
            // Let what the ranks said as they ended pass, but do not hang on a reader that has stopped reading.
            Thread.ofPlatform().daemon().start(this::drain).join(Duration.ofSeconds(1));
        } catch (InterruptedException impatient) {
            Thread.currentThread().interrupt();
        }
    }

    private void drain() {
        try {
            for (RankProcess rank : ranks) {
                rank.awaitExit(Duration.ZERO);
            }
        } catch (InterruptedException impatient) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void end() throws InterruptedException {
        if (!ended) {
            ended = true;
            RankProcess.stop(ranks);
            files.remove();
        }
    }
}
