package io.pgas.cli;

import static io.pgas.testing.Installation.outputOf;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script in a checkout. A stand-in for Maven counts the builds and delivers the real jars. */
@Tag("processes")
class ScriptTest {
    @TempDir
    Path directory;

    private Path checkout;
    private Path source;
    private Path link;

    @BeforeEach
    void checkOut() throws IOException {
        checkout = Files.createDirectory(directory.resolve("my checkout"));
        Files.copy(Installation.SOURCE_SCRIPT, checkout.resolve("pgas"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.writeString(checkout.resolve("pom.xml"), "<project/>");
        source = Files.createDirectories(checkout.resolve("pgas-core/src/main")).resolve("A.java");
        Files.writeString(source, "class A {}");
        Files.createDirectory(directory.resolve("bin"));
        link = Files.createSymbolicLink(directory.resolve("bin/link"), Path.of("../my checkout/pgas"));
        executable("bin/mvn", """
                echo "$JAVA_HOME" >> builds
                echo "chatter"
                sleep "${BUILD_SECONDS:-0}"
                if grep -q broken pgas-core/src/main/A.java; then echo "A.java: broken"; exit 1; fi
                mkdir -p pgas-cli/target
                cp -R "$JARS" pgas-cli/target/lib
                mv pgas-cli/target/lib/pgas-cli.jar pgas-cli/target
                """);
    }

    @Test
    void buildsOnceThoughManyStartAtOnceAndAgainOnlyWhenASourceChanges() throws IOException {
        ProcessBuilder slowToBuild = version();
        slowToBuild.environment().put("BUILD_SECONDS", "0.5");
        List<Child> racers = IntStream.range(0, 3)
                .mapToObj(_ -> Child.start("pgas", slowToBuild))
                .toList();
        for (Child racer : racers) {
            try (racer) {
                racer.awaitSuccess();
                assertEquals(1, racer.output().size(), racer.transcript());
            }
        }
        assertEquals(1, builds().size());

        Files.writeString(source, "class B {}");
        outputOf(version());
        assertEquals(2, builds().size());
    }

    @Test
    void aFailedBuildShowsItsErrorsAndIsTriedAgain() throws IOException {
        Files.writeString(source, "broken");
        for (int attempt = 1; attempt <= 2; attempt++) {
            try (Child pgas = Child.start("pgas", version())) {
                assertTrue(pgas.awaitFailure().contains("A.java: broken"), pgas.transcript());
                assertEquals(List.of(), pgas.output());
                assertEquals(attempt, builds().size());
            }
        }
    }

    @Test
    void ranksStartFromTheBuildsArchiveOfClassesAndSayNothingIfItDoesNotFit() throws IOException {
        ProcessBuilder builder = version();
        builder.environment().remove("JDK_JAVA_OPTIONS");

        builder.command(link.toString(), "run", "-n", "1", "-cp", "own.jar", "-J-Xlog:class+load", "linked-list");
        assertTrue(outputOf(builder).stream()
                .anyMatch(line -> line.endsWith(" io.pgas.Pgas source: shared objects file (top)")));

        Files.setLastModifiedTime(checkout.resolve("target/command/lib/pgas-core.jar"), FileTime.fromMillis(0));
        builder.command(link.toString(), "run", "-n", "1", "linked-list").redirectErrorStream(true);
        assertEquals("nodes per rank: [32]", outputOf(builder).getFirst());
    }

    @Test
    void aDistributionKeepsOneArchiveOfClassesInTheUsersCache() throws IOException {
        Path home = checkout.resolve("distribution");
        Path cache = checkout.resolve("the cache");
        Child.run(List.of("cp", "-R", Installation.HOME.toString(), home.toString()));
        Files.delete(home.resolve("lib/classes.jsa"));
        Path stale = null;
        for (int version = 0; version < 2; version++) {
            ProcessBuilder builder = Installation.command();
            builder.command(home + "/bin/pgas", "run", "-n", "1", "-J-Xlog:class+load", "linked-list");
            builder.environment().put("XDG_CACHE_HOME", cache.toString());
            assertTrue(outputOf(builder).stream()
                    .anyMatch(line -> line.endsWith(" io.pgas.Pgas source: shared objects file (top)")));
            try (Stream<Path> files = Files.walk(cache)) {
                List<Path> archives =
                        files.filter(file -> file.toString().endsWith(".jsa")).toList();
                assertEquals(1, archives.size());
                assertNotEquals(stale, archives.getFirst());
                stale = archives.getFirst();
            }
            // Another file with the same size and time.
            Path jar = home.resolve("lib/pgas-core.jar");
            Files.move(Files.copy(jar, home.resolve("next"), COPY_ATTRIBUTES), jar, REPLACE_EXISTING);
        }
    }

    @Test
    void passesOverAnOlderJavaHome() throws IOException {
        ProcessBuilder builder = versionWithOldJava();
        builder.environment().merge("PATH", System.getProperty("java.home") + "/bin:", (path, jdk) -> jdk + path);

        outputOf(builder);

        assertEquals(
                List.of(Path.of(System.getProperty("java.home")).toRealPath().toString()), builds());
    }

    @Test
    void saysHowToGetAJdkWhenThereIsNone() throws IOException {
        Needs.root();
        ProcessBuilder builder = versionWithOldJava();
        executable("bin/java", "exit 1");
        builder.environment().put("HOME", directory.toString());
        String hideJdks = "for place in /usr/lib/jvm /usr/lib64/jvm /usr/java /opt; do"
                + " [ ! -d $place ] || mount -t tmpfs none $place; done; exec \"$@\"";
        builder.command().addAll(0, List.of("unshare", "--mount", "sh", "-c", hideJdks, "sh"));

        try (Child pgas = Child.start("pgas", builder)) {
            String errors = pgas.awaitFailure();
            assertTrue(errors.contains("JDK 25 or later is needed") && errors.contains("JAVA_HOME"), errors);
        }
    }

    private ProcessBuilder versionWithOldJava() throws IOException {
        Files.createDirectories(directory.resolve("jdk17/bin"));
        Files.writeString(directory.resolve("jdk17/release"), "JAVA_VERSION=\"17.0.15\"\n");
        executable("jdk17/bin/java", "exit 17");
        executable("jdk17/bin/javac", "exit 17");
        ProcessBuilder builder = version();
        builder.environment().put("JAVA_HOME", directory.resolve("jdk17").toString());
        return builder;
    }

    private ProcessBuilder version() {
        ProcessBuilder builder =
                Installation.command("--version").directory(Path.of("/").toFile());
        builder.command().set(0, link.toString());
        builder.environment().put("PATH", directory.resolve("bin") + ":" + System.getenv("PATH"));
        builder.environment().put("JARS", Installation.HOME.resolve("lib").toString());
        // Makes archiving classes fail at once, which saves its time and must not fail the build.
        builder.environment().put("JDK_JAVA_OPTIONS", "-Xshare:off");
        return builder;
    }

    private List<String> builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds"));
    }

    private void executable(String name, String script) throws IOException {
        Path file = Files.writeString(directory.resolve(name), "#!/bin/sh\n" + script);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
