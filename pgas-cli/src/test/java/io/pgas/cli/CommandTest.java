package io.pgas.cli;

import static io.pgas.testing.Installation.TEST_CLASSES;
import static io.pgas.testing.Installation.outputOf;
import static io.pgas.testing.Installation.pgas;
import static io.pgas.testing.Installation.tool;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the command does with its arguments, and with the ranks' input and output. */
@Tag("processes")
class CommandTest {
    @TempDir
    Path directory;

    static final class Report {
        void main(String[] arguments) {
            IO.println("pid " + ProcessHandle.current().pid());
            IO.println("arguments " + List.of(arguments));
            IO.println("property " + System.getProperty("greeting"));
            IO.println("cluster " + System.getenv("PGAS_CLUSTER"));
            IO.println("rank %s of %s, %s, %s hosts, input %s"
                    .formatted(
                            System.getenv("PGAS_RANK"),
                            System.getenv("PGAS_SIZE"),
                            System.getenv("PGAS_TRANSPORT"),
                            System.getenv("PGAS_HOSTS"),
                            IO.readln()));
        }
    }

    /** Writes lines far longer than a pipe holds, in small pieces, to both streams; the last has no line end. */
    static final class Chatterbox {
        static void main() {
            String piece = System.getenv("PGAS_RANK").repeat(1000);
            for (int line = 0; line < 40; line++) {
                var stream = line % 2 == 0 ? System.out : System.err;
                for (int count = 0; count < 100; count++) {
                    stream.print(piece);
                }
                stream.print(line < 39 ? "\n" : "");
            }
        }
    }

    @Test
    void helpListsTheCommandsAndSamplesAndVersionIsTheBuilds() {
        String help = String.join("\n", outputOf("--help"));
        Stream.of("run", "exec", "classpath", "linked-list").forEach(word -> assertTrue(help.contains(word), help));
        assertTrue(outputOf("exec", "--help").getFirst().startsWith("Usage: pgas exec"));
        assertTrue(outputOf("--version").getFirst().matches("pgas \\d+\\.\\d+\\.\\d+.*"));
    }

    @Test
    void runGivesEachRankItsSettingsAndArgumentsAndRankZeroTheInput() {
        try (Child job = pgas(
                "run",
                "-n",
                "2",
                "--transport",
                "aeron",
                "--hosts",
                "2",
                "-cp",
                TEST_CLASSES,
                "-J-Dgreeting=a b",
                Report.class.getName(),
                "--help",
                "-n",
                "two words",
                "",
                "@file",
                "--",
                "*")) {
            job.send("typed");
            job.awaitSuccess();

            assertTrue(
                    job.output()
                            .containsAll(List.of(
                                    "arguments [--help, -n, two words, , @file, --, *]",
                                    "property a b",
                                    "rank 0 of 2, aeron, 2 hosts, input typed",
                                    "rank 1 of 2, aeron, 2 hosts, input null")),
                    job.transcript());
            assertEquals("", job.errors());
        }
    }

    @Test
    void everyRunHasAClusterNameOfItsOwnAndTakesTheUsersCollector() {
        ProcessBuilder builder = Installation.command("run", "-n", "2", "-cp", TEST_CLASSES, Report.class.getName());
        builder.environment().put("PGAS_CLUSTER", "shared");
        builder.environment().put("JAVA_OPTS", "-XX:+UseParallelGC");
        try (Child first = Child.start("first", builder);
                Child second = Child.start("second", builder)) {
            String name = first.awaitLine("cluster");
            assertEquals(name, first.awaitLine("cluster"));
            assertNotEquals(name, second.awaitLine("cluster"));
            for (Child job : List.of(first, second)) {
                job.closeInput();
                job.awaitSuccess();
            }
        }
    }

    @Test
    void inExecTheJvmReplacesTheScript() {
        try (Child rank = pgas(
                "exec", "-J-Dgreeting=it's $HOME `x` *", "-cp", TEST_CLASSES, Report.class.getName(), "-cp", "a b")) {
            assertEquals(Long.toString(rank.pid()), rank.awaitLine("pid"));
            assertEquals("[-cp, a b]", rank.awaitLine("arguments"));
            assertEquals("it's $HOME `x` *", rank.awaitLine("property"));
        }
    }

    @Test
    void linesPassWholeEvenWhenBothStreamsAreOnePipe() {
        List<String> lines =
                outputOf(Installation.command("run", "-n", "3", "-cp", TEST_CLASSES, Chatterbox.class.getName())
                        .redirectErrorStream(true));

        Map<String, Long> wholeLines = lines.stream()
                .filter(line ->
                        line.length() == 100_000 && line.chars().distinct().count() == 1)
                .collect(Collectors.groupingBy(line -> line.substring(0, 1), Collectors.counting()));
        assertEquals(Map.of("0", 40L, "1", 40L, "2", 40L), wholeLines);
        assertEquals(120, lines.size());
    }

    @Test
    void outputThatCannotBeWrittenEndsTheJob() {
        ProcessBuilder builder = Installation.command("run", "-n", "1", "-cp", TEST_CLASSES, Report.class.getName())
                .redirectOutput(Path.of("/dev/full").toFile());
        try (Child job = Child.start("pgas", builder)) {
            assertTrue(job.awaitFailure().contains("cannot write the ranks' output"), job.transcript());
        }
    }

    @Test
    void aProgramCompiledAgainstTheClasspathRunsAsAJar() throws IOException {
        String classPath = outputOf("classpath").getFirst();
        assertFalse(classPath.contains("commons-"), classPath);
        Path source = Files.writeString(directory.resolve("App.java"), """
                package demo;
                class App { public static void main(String[] a) { IO.println(io.pgas.RouteKind.OWN + a[0]); } }
                """);
        String jar = directory.resolve("my app.jar").toString();
        tool("javac", "-cp", classPath, "-d", directory.toString(), source.toString());
        tool("jar", "-cfe", jar, "demo.App", "-C", directory.toString(), "demo");

        assertEquals(List.of("OWN!", "OWN!"), outputOf("run", "-n", "2", jar, "!"));
        assertEquals(List.of("OWN!"), outputOf("exec", jar, "!"));
    }

    @Test
    void aProgramMayUseTheVectorApiOnAView() throws IOException {
        Path source = Files.writeString(directory.resolve("Lanes.java"), """
                import jdk.incubator.vector.*;
                void main() {
                    try (var pgas = io.pgas.Pgas.join()) {
                        var word = pgas.attach(16).pointer();
                        sevens().intoMemorySegment(pgas.memory().view(word).segment(), 0, ByteOrder.nativeOrder());
                        IO.println(pgas.memory().getLong(word.plus(8)));
                    }
                }
                LongVector sevens() { return LongVector.broadcast(LongVector.SPECIES_128, 7); }
                """);
        assertEquals(
                List.of("7"), outputOf("run", "-n", "1", "-J--add-modules=jdk.incubator.vector", source.toString()));
    }

    @Test
    void aSourceFileRunsAndItsErrorsAreShownOnce() throws IOException {
        Path source = directory.resolve("Hello.java");
        Files.writeString(source, "void main() { IO.println(io.pgas.RouteKind.OWN); }");
        assertEquals(List.of("OWN", "OWN"), outputOf("run", "-n", "2", source.toString()));
        assertEquals(List.of("OWN"), outputOf("exec", source.toString()));

        Files.writeString(source, "package a.b; public class Named { static void main() { IO.println(1); } }");
        assertEquals(List.of("1"), outputOf("run", "-n", "1", source.toString()));

        Files.writeString(source, "void main() { misspelt(); }");
        try (Child job = pgas("run", "-n", "4", source.toString())) {
            List<String> errors = job.awaitFailure().lines().toList();
            assertEquals(
                    1,
                    errors.stream()
                            .filter(line -> line.contains("Hello.java:1"))
                            .count(),
                    job.transcript());
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run -n 1025 linked-list                        | -n must be from 1 to 1024
            run -n 2 --hosts 3 linked-list                 | --hosts must be from 1 to the 2 ranks
            run -n 2 --hosts 2 --transport shm linked-list | --transport shm forbids
            run -n 2 linkedlist                            | Name one of linked-list
            run -n 2 java.lang.String                      | has no main method
            run -n 2 missing.jar                           | cannot read the jar missing.jar
            exec                                           | Missing required parameter
            exec linkedlist                                | Name one of linked-list
            """)
    void aMistakeIsNamedOnceWithoutAStackTrace(String arguments, String expected) {
        try (Child pgas = pgas(arguments.split(" "))) {
            String errors = pgas.awaitFailure();
            assertTrue(errors.contains(expected) && errors.lines().count() <= 2, errors);
        }
    }
}
