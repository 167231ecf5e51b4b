package io.pgas.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** The real script as bin/pgas, beside a lib/ made from the test's class path, so that no test has to run Maven. */
public final class Installation {
    /** The script in the checkout. */
    public static final Path SOURCE_SCRIPT =
            Path.of("..", "pgas").toAbsolutePath().normalize();

    /** Where the tests' own programs are. */
    public static final String TEST_CLASSES =
            Path.of("target", "test-classes").toAbsolutePath().toString();

    /** The root of the installation. It has a space in its name, and lasts until this JVM exits. */
    public static final Path HOME = install();

    private Installation() {}

    /** Returns the path of bin/pgas. */
    public static String script() {
        return HOME.resolve("bin/pgas").toString();
    }

    /** Returns a builder for {@code pgas ARGUMENTS}. */
    public static ProcessBuilder command(String... arguments) {
        return commandUnder(List.of(), arguments);
    }

    /** Returns a builder for {@code PREFIX pgas ARGUMENTS}, whose ranks start cheaply on the test's own JDK. */
    public static ProcessBuilder commandUnder(List<String> prefix, String... arguments) {
        List<String> command = new ArrayList<>(prefix);
        command.add(script());
        command.addAll(List.of(arguments));
        ProcessBuilder builder = Child.builder(command);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData");
        return builder;
    }

    /** Starts {@code pgas ARGUMENTS}. */
    public static Child pgas(String... arguments) {
        return Child.start("pgas " + String.join(" ", arguments), command(arguments));
    }

    /** Runs {@code pgas ARGUMENTS}, which must succeed, and returns its standard output. */
    public static List<String> outputOf(String... arguments) {
        return outputOf(command(arguments));
    }

    /** Runs a command that must succeed, and returns its standard output. */
    public static List<String> outputOf(ProcessBuilder builder) {
        try (Child child = Child.start(String.join(" ", builder.command()), builder)) {
            child.awaitSuccess();
            return child.output();
        }
    }

    public static void tool(String name, String... arguments) {
        if (ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments) != 0) {
            throw new AssertionError(name + " failed");
        }
    }

    private static Path install() {
        Scratch scratch = Scratch.onDisk();
        scratch.share();
        Path home = scratch.path().resolve("pgas home");
        try {
            Files.createDirectories(home.resolve("bin"));
            Files.createDirectories(home.resolve("lib"));
            scratch.copy(SOURCE_SCRIPT, "pgas home/bin/pgas");
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                Path source = Path.of(entry);
                if (isPartOfTheProduct(source)) {
                    String jar = "pgas home/lib/" + artifactOf(source) + ".jar";
                    if (Files.isDirectory(source)) {
                        tool("jar", "-c0f", scratch.path().resolve(jar).toString(), "-C", entry, ".");
                    } else {
                        scratch.copy(source, jar);
                    }
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        archiveClasses(home);
        return home;
    }

    /** As a build does, which saves every later start half its time. */
    private static void archiveClasses(Path home) {
        ProcessBuilder builder = Child.builder(List.of(
                home.resolve("bin/pgas").toString(),
                "exec",
                "-J-XX:TieredStopAtLevel=1",
                "-J-XX:ArchiveClassesAtExit=" + home.resolve("lib/classes.jsa"),
                "io.pgas.cli.internal.Rehearsal"));
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        outputOf(builder);
    }

    /** A module's classes or jar are in MODULE/target, and a dependency's jar in ARTIFACT/VERSION. */
    private static String artifactOf(Path entry) {
        return entry.getName(entry.getNameCount() - 3).toString();
    }

    private static boolean isPartOfTheProduct(Path entry) {
        return Files.exists(entry)
                && entry.getNameCount() > 2
                && !entry.toString().contains("-tests.jar")
                && !entry.endsWith("test-classes")
                && artifactOf(entry)
                        .matches(
                                "pgas-(core|collections|replication|cli)|ratis-.*|slf4j-(api|nop)|samples|aeron-.*|agrona|jspecify|commons-(cli|compress|io)");
    }
}
