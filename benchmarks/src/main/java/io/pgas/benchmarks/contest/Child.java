package io.pgas.benchmarks.contest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A process that takes commands and gives answers a line at a time. */
public final class Child {
    private static final int QUOTED_LINES = 12;

    /** No line holds a line break. */
    private static final String END = "\n";

    private final Process process;

    /** Its output and errors, and then {@link #END}. */
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

    private final List<String> chatter = new ArrayList<>();

    Child(Process process) {
        this.process = process;
        Thread.ofPlatform().daemon().start(this::readOutput);
    }

    /** Returns its process id. */
    public long pid() {
        return process.pid();
    }

    /** Sends a line to its standard input. */
    public void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /**
     * Returns what follows {@code marker} in the next line that has it, or fails with what the process said instead.
     */
    public String await(String marker, Duration patience) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            String line = nextLine(deadline);
            if (line.equals(END)) {
                throw failure("it ended before it said " + marker);
            }
            int start = line.indexOf(marker);
            if (start >= 0) {
                chatter.clear();
                return line.substring(start + marker.length()).strip();
            }
            chatter.add(line);
        }
    }

    /** Returns the rest of its output once it has exited with status 0. */
    public String finish(Duration patience) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        for (String line = nextLine(deadline); !line.equals(END); line = nextLine(deadline)) {
            chatter.add(line);
        }
        if (!process.waitFor(patience) || process.exitValue() != 0) {
            throw failure("it did not exit with status 0");
        }
        return String.join("\n", chatter);
    }

    /** Ends its input, which asks it to exit. */
    void release() {
        try {
            process.getOutputStream().close();
        } catch (IOException _) {
            // It has gone already.
        }
    }

    /** Kills it and its descendants unless it exits within {@code grace}, and waits until it has gone. */
    void end(Duration grace) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.onExit()
                .completeOnTimeout(process, grace.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    private String nextLine(long deadline) throws IOException, InterruptedException {
        String line = lines.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (line == null) {
            throw failure("it gave no answer in time");
        }
        return line;
    }

    private IOException failure(String what) {
        List<String> quoted = chatter.stream()
                .filter(line -> !line.isBlank() && !line.strip().startsWith("at "))
                .limit(QUOTED_LINES)
                .toList();
        return new IOException(quoted.isEmpty() ? what : what + ": " + String.join("\n", quoted));
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                lines.add(line);
            }
        } catch (IOException _) {
            // Killing the process closes the stream.
        } finally {
            lines.add(END);
        }
    }
}
