package io.pgas.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How to start a JVM of a cluster. Its methods change it in place, and it can start any number of processes. */
public final class Program {
    private static final String NOBODY = "65534";
    private static final String QUICK_COMPILER = "-XX:TieredStopAtLevel=1";

    private final Ranks ranks;
    private final String mainClass;
    private final List<String> arguments;
    private final List<String> prefix = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final Set<String> unset = new HashSet<>();
    private final List<String> jvmOptions = new ArrayList<>(List.of(
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "-ea",
            "-Xms16m",
            "-XX:+UseSerialGC",
            // A killed JVM would leave its performance counters behind in /tmp.
            "-XX:-UsePerfData",
            QUICK_COMPILER));
    private String classPath = System.getProperty("java.class.path");
    private boolean unprivileged;

    Program(Ranks ranks, String mainClass, List<String> arguments) {
        this.ranks = ranks;
        this.mainClass = mainClass;
        this.arguments = arguments;
    }

    /** Sets a variable, over the cluster's own. */
    public Program env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Leaves out one of the cluster's variables, such as {@code PGAS_DIR}. */
    public Program without(String name) {
        unset.add(name);
        return this;
    }

    /** Runs the JVM under a command, inside any given earlier. It must exec the JVM, or signals miss their target. */
    public Program prefix(List<String> command) {
        prefix.addAll(command);
        return this;
    }

    /** Runs the JVM as the user nobody, which takes root. Any prefix still runs as root. */
    public Program asAnotherUser() {
        unprivileged = true;
        ranks.heaps().share();
        return this;
    }

    /** Adds JVM options, which win over the defaults. */
    public Program jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    /** Drops the default JVM options that start with {@code prefix}. */
    public Program withoutJvmOption(String prefix) {
        jvmOptions.removeIf(option -> option.startsWith(prefix));
        return this;
    }

    /** Replaces the test's own class path, except for {@link #asAnotherUser}. */
    public Program classPath(String entries) {
        classPath = entries;
        return this;
    }

    /** Turns on the optimizing compiler, which is off so that ranks start cheaply. */
    public Program optimized() {
        return withoutJvmOption(QUICK_COMPILER);
    }

    /** Starts every rank. */
    public void startAll() {
        for (int rank = 0; rank < ranks.size(); rank++) {
            start(rank);
        }
    }

    /** Starts a rank, for the first time or again. */
    public Child start(int rank) {
        return ranks.startRank(rank, builder(Integer.toString(rank)));
    }

    /** Starts a client, which failures call {@code name}. */
    public Child startClient(String name) {
        return ranks.start(name, builder("client"));
    }

    private ProcessBuilder builder(String rank) {
        List<String> command = new ArrayList<>(prefix);
        if (unprivileged) {
            command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.add("-cp");
        command.add(unprivileged ? ranks.publicClassPath() : classPath);
        command.add(mainClass);
        command.addAll(arguments);

        ProcessBuilder builder = Child.builder(command);
        if (unprivileged) {
            builder.directory(Path.of("/").toFile());
        }
        builder.environment().putAll(ranks.environment());
        builder.environment().put("PGAS_RANK", rank);
        builder.environment().keySet().removeAll(unset);
        builder.environment().putAll(environment);
        return builder;
    }
}
