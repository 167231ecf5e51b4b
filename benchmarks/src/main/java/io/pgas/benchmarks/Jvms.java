package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Squad;
import io.pgas.benchmarks.players.Player;
import io.pgas.benchmarks.players.Role;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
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
    private static final List<String> PLAYER_OPTIONS = List.of("-Xms512m", "-Xmn128m");

    private Jvms() {}

    /** Returns the command that runs a class of this module, with its temporary files in the squad's directory. */
    static List<String> command(Squad squad, List<String> options, Class<?> main, List<?> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_OPTIONS);
        command.add("-Djava.io.tmpdir=" + squad.directory());
        command.addAll(options);
        command.addAll(List.of("-cp", absoluteClassPath(), main.getName()));
        arguments.forEach(argument -> command.add(argument.toString()));
        return command;
    }

    /** Starts the players of a role, each with the environment for its index, and waits until all are ready. */
    static void startPlayers(
            Squad squad,
            Role role,
            int players,
            List<Integer> settings,
            List<String> productOptions,
            IntFunction<Map<String, String>> environment)
            throws IOException, InterruptedException {
        List<String> options = new ArrayList<>(PLAYER_OPTIONS);
        // JMH gives its hints on inlining only to JVMs that it forks, and its lock would keep two players from running.
        options.add("-XX:+UnlockExperimentalVMOptions");
        options.add("-XX:CompileCommandFile=" + CompilerHints.hintsFile());
        options.add("-Djmh.ignoreLock=true");
        options.addAll(productOptions);
        for (int index = 0; index < players; index++) {
            List<Object> arguments = new ArrayList<>(List.of(role, index, players));
            arguments.addAll(settings);
            squad.addPlayer(command(squad, options, Player.class, arguments), environment.apply(index));
        }
        squad.awaitPlayers();
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
