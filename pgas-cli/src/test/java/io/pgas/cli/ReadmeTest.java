package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Takes the programs, the command and the expected output from the README itself. */
@Tag("processes")
class ReadmeTest {
    private static final Path README = Installation.SOURCE_SCRIPT.resolveSibling("README.md");

    @Test
    void theServiceLinesCountASale(@TempDir Path directory) throws IOException {
        String lines = find("(?s)```java\n(try .*?)```").group(1);
        Files.writeString(
                directory.resolve("Sale.java"),
                "import io.pgas.*; import io.pgas.collections.*; void main() {\n" + lines + "}");

        assertPrints("1", directory, "exec", "Sale.java");
    }

    @Test
    void theProgramPrintsWhatTheReadmeSays(@TempDir Path directory) throws IOException {
        Matcher program = find("(?s)```java\n(import .*?)```");
        Matcher promise = find("`\\./pgas (run [^`]* (\\w+\\.java))`\\s+prints\\s+`([^`]+)`");
        Files.writeString(directory.resolve(promise.group(2)), program.group(1));

        assertPrints(promise.group(3), directory, promise.group(1).split(" ", -1));
    }

    private static void assertPrints(String line, Path directory, String... command) throws IOException {
        ProcessBuilder builder = Installation.command(command);
        builder.directory(directory.toFile());

        try (Child job = Child.start("the README's program", builder)) {
            job.awaitSuccess();

            assertEquals(List.of(line), job.output());
            assertEquals("", job.errors());
        }
    }

    private static Matcher find(String pattern) throws IOException {
        Matcher matcher = Pattern.compile(pattern).matcher(Files.readString(README));
        assertTrue(matcher.find(), "nothing in the README matches " + pattern);
        return matcher;
    }
}
