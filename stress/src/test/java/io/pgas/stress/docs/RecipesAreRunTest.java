package io.pgas.stress.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every Java example in the docs must stand, apart from its layout, in a test or in a sample that a test runs. */
class RecipesAreRunTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LAYOUT = Pattern.compile("(?m)^(@|import |package ).*|//.*|\\s|;(?=\\s*\\z)");
    private static final List<String> SOURCES =
            List.of("stress/src/test/java/io/pgas/stress/docs", "pgas-collections/src/test", "samples/src/main");

    @Test
    void everyExampleIsInATest() throws IOException {
        StringBuilder code = new StringBuilder();
        for (String directory : SOURCES) {
            for (Path source : filesIn(directory, ".java")) {
                code.append(essence(Files.readString(source)));
            }
        }
        List<String> examples = new ArrayList<>();
        for (Path page : filesIn("docs", ".md")) {
            EXAMPLE.matcher(Files.readString(page)).results().forEach(found -> examples.add(found.group(1)));
        }

        assertTrue(examples.size() > 10, "the examples were not found");
        assertEquals(
                List.of(),
                examples.stream()
                        .filter(example -> code.indexOf(essence(example)) < 0)
                        .toList());
    }

    private static String essence(String code) {
        return LAYOUT.matcher(code.replaceAll("(?m)^[ \t]+", "")).replaceAll("");
    }

    private static List<Path> filesIn(String directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(directory))) {
            return files.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }
}
