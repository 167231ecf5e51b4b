package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Hosts;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.workers.Role;
import io.pgas.benchmarks.workers.Worker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.CompilerHints;

/** Starts contestants' JVMs, all with the same options but for those that a product needs. */
final class Jvms {
    /** The collector is the one that {@code pgas run} chooses when ranks outnumber half the cores. */
    private static final List<String> COMMON_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData");

    /** A fixed young generation, so that no round pays for the heap's growing. */
    private static final List<String> WORKER_OPTIONS = List.of("-Xms512m", "-Xmn128m");

    private Jvms() {}

    /** Returns the command that runs a class of this module, with its temporary files in the group's directory. */
    static List<String> command(ProcessGroup group, List<String> options, Class<?> main, List<?> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_OPTIONS);
        command.add("-Djava.io.tmpdir=" + group.directory());
        command.addAll(options);
        command.addAll(List.of("-cp", absoluteClassPath(), main.getName()));
        arguments.forEach(argument -> command.add(argument.toString()));
        return command;
    }

    /** Starts the workers of a role, spread over the hosts and each with the environment for its index, and waits until all are ready. */
    static void startWorkers(
            ProcessGroup group,
            Hosts hosts,
            Role role,
            int workers,
            List<Integer> settings,
            List<String> productOptions,
            IntFunction<Map<String, String>> environment)
            throws IOException, InterruptedException {
        startWorkers(
                group, hosts, index -> hosts.of(index, workers), role, workers, settings, productOptions, environment);
    }

    /** Does the same with each worker on the host that {@code placement} gives for its index. */
    static void startWorkers(
            ProcessGroup group,
            Hosts hosts,
            IntUnaryOperator placement,
            Role role,
            int workers,
            List<Integer> settings,
            List<String> productOptions,
            IntFunction<Map<String, String>> environment)
            throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(WORKER_OPTIONS);
        // JMH gives its hints on inlining only to JVMs that it forks, and its lock would keep two workers from running.
        options.add("-XX:+UnlockExperimentalVMOptions");
        options.add("-XX:CompileCommandFile=" + CompilerHints.hintsFile());
        options.add("-Djmh.ignoreLock=true");
        options.add("-Dbenchmark.hosts=" + String.join(",", hosts.addresses()));
        options.addAll(productOptions);
        for (int index = 0; index < workers; index++) {
            List<Object> arguments = new ArrayList<>(List.of(role, index, workers));
            arguments.addAll(settings);
            group.addWorker(
                    hosts.on(placement.applyAsInt(index), group, command(group, options, Worker.class, arguments)),
                    environment.apply(index));
        }
        group.awaitWorkers();
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
