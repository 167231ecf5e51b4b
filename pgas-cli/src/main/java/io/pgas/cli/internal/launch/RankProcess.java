package io.pgas.cli.internal.launch;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One running rank of a job, with its output passing to the launcher's. */
final class RankProcess {
    /** How long shutdown hooks get between SIGTERM and SIGKILL. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private static final int SIGNAL_STATUS_BASE = 128;
    private static final Map<Integer, String> SIGNALS =
            Map.of(1, "HUP", 2, "INT", 6, "ABRT", 7, "BUS", 9, "KILL", 11, "SEGV", 15, "TERM");

    private final int rank;
    private final Process process;
    private final LastWords lastWords = new LastWords();
    private final List<LinePump> pumps;
    private volatile boolean stopped;

    RankProcess(int rank, Process process, Terminal terminal) {
        this.rank = rank;
        this.process = process;
        pumps = List.of(
                new LinePump("output of rank " + rank, process.getInputStream(), terminal::output),
                new LinePump("errors of rank " + rank, process.getErrorStream(), (lines, length) -> {
                    lastWords.read(lines, length);
                    terminal.errors(lines, length);
                }));
        pumps.forEach(LinePump::start);
    }

    /** Ends ranks and what they started: by SIGTERM, and by SIGKILL those that ignore it or are stopped. */
    static void stop(Collection<RankProcess> ranks) throws InterruptedException {
        List<RankProcess> running =
                ranks.stream().filter(rank -> rank.process.isAlive()).toList();
        running.forEach(rank -> rank.stopped = true);
        // Handles, because Process.destroy also closes the pipes and would lose the last output.
        List<ProcessHandle> processes = running.stream()
                .flatMap(rank -> Stream.concat(Stream.of(rank.process.toHandle()), rank.process.descendants()))
                .toList();
        processes.forEach(ProcessHandle::destroy);
        long deadline = System.nanoTime() + GRACE.toNanos();
        for (RankProcess rank : running) {
            rank.process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
        processes.forEach(ProcessHandle::destroyForcibly);
        for (RankProcess rank : running) {
            rank.process.waitFor();
        }
    }

    /** Returns whether the rank has exited within {@code timeout}; if so, all its output has passed. */
    boolean awaitExit(Duration timeout) throws InterruptedException {
        if (!process.waitFor(timeout)) {
            return false;
        }
        for (LinePump pump : pumps) {
            pump.awaitEnd();
        }
        return true;
    }

    /** Returns whether the rank has exited with an error that the launcher's signals did not cause. */
    boolean failed() {
        return !process.isAlive() && status() != 0 && !(stopped && status() > SIGNAL_STATUS_BASE);
    }

    int status() {
        return process.exitValue();
    }

    /** Returns the rank whose loss made this one throw. */
    OptionalInt lostRank() {
        return status() > SIGNAL_STATUS_BASE ? OptionalInt.empty() : lastWords.lostRank();
    }

    String describeFailure() {
        String signal = SIGNALS.get(status() - SIGNAL_STATUS_BASE);
        if (signal != null) {
            return "rank " + rank + " was killed by SIG" + signal + " (exit status " + status() + ")";
        }
        String summary = lastWords.summary();
        return "rank " + rank + " failed with exit status " + status() + (summary.isEmpty() ? "" : ": " + summary);
    }
}
