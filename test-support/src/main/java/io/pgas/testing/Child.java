package io.pgas.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A process that a test started. Closing it, or the test JVM's exit, kills it and its descendants. */
public final class Child implements AutoCloseable {
    private static final int REPORTED_LINES = 200;

    private final String name;
    private final Process process;
    private final Lines output;
    private final Lines errors;
    private final Supplier<String> context;
    private final Cleanup cleanup;

    private Child(String name, Process process, Supplier<String> context) {
        this.name = name;
        this.process = process;
        this.context = context;
        output = Lines.collect(name + " output", process.inputReader(UTF_8));
        errors = Lines.collect(name + " errors", process.errorReader(UTF_8));
        cleanup = new Cleanup(() -> killTree(process));
    }

    /** Returns a builder for {@code command} that inherits none of this JVM's {@code PGAS_} settings. */
    public static ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(key -> key.startsWith("PGAS_"));
        return builder;
    }

    /** Starts a process, which failures call {@code name}. */
    public static Child start(String name, ProcessBuilder builder) {
        return start(name, builder, () -> "");
    }

    static Child start(String name, ProcessBuilder builder, Supplier<String> context) {
        try {
            return new Child(name, builder.start(), context);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Runs a command that must succeed, and returns its standard output. */
    public static List<String> run(List<String> command) {
        try (Child child = start(String.join(" ", command), builder(command))) {
            child.awaitSuccess();
            return child.output();
        }
    }

    /** Returns the process id. */
    public long pid() {
        return process.pid();
    }

    /** Returns whether the process has yet to exit. A paused one is alive. */
    public boolean isAlive() {
        return process.isAlive();
    }

    /** Returns the lines of standard output so far, whether awaited or not. */
    public List<String> output() {
        return output.all();
    }

    /** Returns standard error so far. */
    public String errors() {
        return String.join("\n", errors.all());
    }

    /** Skips standard output up to the next line that starts with {@code prefix}, and returns its rest, stripped. */
    public String awaitLine(String prefix) {
        return awaitLine(prefix, Await.PATIENCE);
    }

    /** Like {@link #awaitLine(String)}, with a timeout of its own. */
    public String awaitLine(String prefix, Duration timeout) {
        return output.awaitNext(line -> line.startsWith(prefix), timeout)
                .orElseThrow(() -> failure("did not print \"" + prefix + "\""))
                .substring(prefix.length())
                .strip();
    }

    /** Skips standard error up to the next line that contains {@code text}, and returns that line. */
    public String awaitError(String text) {
        return awaitError(text, Await.PATIENCE);
    }

    /** Like {@link #awaitError(String)}, with a timeout of its own. */
    public String awaitError(String text, Duration timeout) {
        return errors.awaitNext(line -> line.contains(text), timeout)
                .orElseThrow(() -> failure("did not report \"" + text + "\""));
    }

    /** Writes a line to standard input, where {@code IO.readln()} finds it. */
    public void send(String line) {
        try {
            process.getOutputStream().write((line + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException broken) {
            throw new AssertionError(describe("did not take \"" + line + "\""), broken);
        }
    }

    /** Ends standard input. */
    public void closeInput() {
        try {
            process.getOutputStream().close();
        } catch (IOException broken) {
            throw new AssertionError(describe("did not take its input"), broken);
        }
    }

    /** Sends SIGKILL to this process alone, and returns once it is gone. */
    public void kill() {
        // Process.destroyForcibly would also close the pipes, and lose the last lines.
        process.toHandle().destroyForcibly();
        Await.until(() -> !process.isAlive(), () -> name + " is gone");
    }

    /** Sends SIGSTOP, and returns once every thread has stopped. */
    public void pause() {
        signal("STOP");
        Await.until(this::isStopped, () -> describe("stops"));
    }

    /** Sends SIGCONT. */
    public void resume() {
        signal("CONT");
    }

    /** Sends the signal that kill(1) calls {@code signal}, such as "TERM". */
    public void signal(String signal) {
        if (!process.isAlive()) {
            throw failure("had exited before SIG" + signal);
        }
        run(List.of("sh", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(pid())));
    }

    /** Returns the exit status, 128 plus the signal's number after a signal, once all output has been read. */
    public int awaitExit() {
        return awaitExit(Await.PATIENCE);
    }

    /** Like {@link #awaitExit()}, with a timeout of its own. */
    public int awaitExit(Duration timeout) {
        Await.until(() -> !process.isAlive(), timeout, () -> describe("exits"));
        output.awaitEnd(timeout);
        errors.awaitEnd(timeout);
        return process.exitValue();
    }

    /** Fails unless the process exits with status 0. */
    public void awaitSuccess() {
        if (awaitExit() != 0) {
            throw failure("failed");
        }
    }

    /** Fails unless the process exits with another status than 0, and returns its standard error. */
    public String awaitFailure() {
        if (awaitExit() == 0) {
            throw failure("should have failed");
        }
        return errors();
    }

    /** Returns the process's state and the end of its output, for a failure's message. */
    public String transcript() {
        String state = process.isAlive() ? "running" : "exit status " + process.exitValue();
        return "--- " + name + " (pid " + pid() + ", " + state + ")\n" + tail("out| ", output) + tail("err| ", errors);
    }

    @Override
    public void close() {
        cleanup.run();
    }

    private static void killTree(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            // Not interruptible: a test that timed out must still leave nothing behind.
            process.onExit().join();
        }
    }

    private boolean isStopped() {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid() + "/task"))) {
            for (Path thread : threads.toList()) {
                String status = Files.readString(thread.resolve("stat"), ISO_8859_1);
                if (status.charAt(status.lastIndexOf(')') + 2) != 'T') {
                    return false;
                }
            }
            return true;
        } catch (IOException threadEnded) {
            return false;
        }
    }

    private AssertionError failure(String what) {
        return new AssertionError(describe(what));
    }

    private String describe(String what) {
        String everyone = context.get();
        return name + " " + what + "\n" + (everyone.isEmpty() ? transcript() : everyone);
    }

    private static String tail(String prefix, Lines stream) {
        List<String> lines = stream.all();
        int skipped = Math.max(0, lines.size() - REPORTED_LINES);
        StringBuilder text = new StringBuilder(skipped == 0 ? "" : prefix + "(" + skipped + " earlier lines)\n");
        lines.subList(skipped, lines.size())
                .forEach(line -> text.append(prefix).append(line).append('\n'));
        return text.toString();
    }
}
