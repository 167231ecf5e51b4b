package io.pgas.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The other side of a benchmark: a JVM that runs until its standard input ends, so it never outlives this one. */
final class Peer implements AutoCloseable {
    static final List<String> JVM_OPTIONS =
            List.of("--enable-native-access=ALL-UNNAMED", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");

    private final Process process;

    Peer(Class<?> main, Map<String, String> environment, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().removeIf(name -> name.startsWith("PGAS_"));
        builder.environment().putAll(environment);
        process = builder.start();
    }

    String readLine() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new IOException("the peer exited early");
        }
        return line;
    }

    /** Returns the processor time of all its threads so far, the JVM's own included. */
    Duration cpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    /** Asks it to finish, without waiting. */
    void release() throws IOException {
        process.getOutputStream().close();
    }

    @Override
    public void close() throws IOException {
        release();
        process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
        if (process.isAlive() || process.exitValue() != 0) {
            process.destroyForcibly();
            throw new IOException("the peer failed or hung");
        }
    }
}
