package io.pgas.cli.internal.launch;

import io.pgas.cli.internal.program.ClassPath;
import io.pgas.cli.internal.program.MainMethod;
import io.pgas.cli.internal.program.RankMain;
import io.pgas.cli.internal.program.SourceFile;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line of a job's ranks. */
final class RankCommand {
    /** Where the script names its archive of classes, if it has one. */
    private static final String ARCHIVE_PROPERTY = "io.pgas.cli.archive";

    private static final Pattern COLLECTOR = Pattern.compile("-XX:\\+Use\\w+GC");

    /** Past this many ranks to a processor, optimizing the same code in each costs more than it gains. */
    private static final int CROWDED = 8;

    /** The share of the machine's memory, in percent, that the ranks' Java heaps start with together. */
    private static final double INITIAL_HEAPS_PERCENT = 6;

    private RankCommand() {}

    /** Checks the program, so that a mistake is reported once and not by every rank, and compiles it if need be. */
    static List<String> prepare(JobSpec job, JobFiles files) throws IOException {
        ClassPath classPath = ClassPath.parse(job.classPath());
        String program = job.program();
        List<String> addedModules = chosenOptions(job).stream()
                .filter(option -> option.startsWith("--add-modules="))
                .toList();
        if (program.endsWith(".java")) {
            Path classes = files.createClassDirectory();
            program = SourceFile.compile(Path.of(program), classPath.withLibrary(), addedModules, classes);
            classPath = new ClassPath(List.of(classes)).then(classPath);
        } else if (program.endsWith(".jar")) {
            classPath = new ClassPath(List.of(Path.of(program))).then(classPath);
        }
        classPath = classPath.withLibrary();
        String mainClass = program;
        // This JVM lacks the added modules, so it could not load a class that uses them.
        if (addedModules.isEmpty()) {
            try (URLClassLoader loader = classPath.newLoader()) {
                mainClass = MainMethod.of(program, loader).type().getName();
            }
        }

        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions(job));
        command.add("-D" + RankMain.LAUNCHER_PROPERTY + "="
                + ProcessHandle.current().pid());
        command.addAll(List.of("-cp", classPath.toString(), RankMain.class.getName(), mainClass));
        command.addAll(job.arguments());
        return command;
    }

    private static List<String> chosenOptions(JobSpec job) {
        return Stream.concat(words("JAVA_OPTS"), job.jvmOptions().stream()).toList();
    }

    /** Each JVM sizes itself as if it had the machine to itself. These options share it out; the user's win. */
    private static List<String> jvmOptions(JobSpec job) {
        List<String> chosen = chosenOptions(job);
        boolean collectorChosen = Stream.of(chosen.stream(), words("JAVA_TOOL_OPTIONS"), words("JDK_JAVA_OPTIONS"))
                .flatMap(options -> options)
                .anyMatch(COLLECTOR.asMatchPredicate());
        int processors = Runtime.getRuntime().availableProcessors();

        List<String> options = new ArrayList<>(List.of(
                "--enable-native-access=ALL-UNNAMED",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                // Ratis, which the holders of a replicated service load, would draw a warning.
                "--sun-misc-unsafe-memory-access=allow",
                // A killed JVM would leave its performance counters behind in /tmp.
                "-XX:-UsePerfData",
                // With it, JDK 25 may compile a loop over a view and throw the code away again for seconds.
                "-XX:-UseProfiledLoopPredicate"));
        String archive = System.getProperty(ARCHIVE_PROPERTY, "");
        if (!archive.isEmpty()) {
            options.addAll(List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off,aot*=off"));
        }
        if (job.size() * 2 > processors && !collectorChosen) {
            options.add("-XX:+UseSerialGC");
        }
        if (job.size() > 4) {
            options.add("-XX:InitialRAMPercentage=" + INITIAL_HEAPS_PERCENT / job.size());
        }
        if (job.size() > processors) {
            // A compiler then takes its core from a rank, and most of what starting up makes warm never runs again.
            options.add("-XX:CompileThresholdScaling=10");
        }
        if (job.size() > CROWDED * processors) {
            options.add("-XX:TieredStopAtLevel=1");
        }
        options.addAll(chosen);
        return options;
    }

    private static Stream<String> words(String variable) {
        return Stream.of(System.getenv().getOrDefault(variable, "").split("\\s+"))
                .filter(word -> !word.isEmpty());
    }
}
