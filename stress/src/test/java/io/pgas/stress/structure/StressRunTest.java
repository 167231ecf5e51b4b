package io.pgas.stress.structure;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The script {@code stress/run}, on layers that only print. */
@Tag("processes")
class StressRunTest {
    private static final List<String> LAYERS = List.of("slow", "other", "jcstress");
    private static final String LAYER = """
            quick() { echo "ran first"; [[ ${1:-} != broken ]]; echo "ran last"; }
            full() { quick "$@"; }
            """;

    @Test
    void aCommandThatFailsSilentlyInTheMiddleOfALayerFailsTheRun() throws IOException {
        try (Scratch checkout = Scratch.onDisk()) {
            Path layers = Files.createDirectories(checkout.path().resolve("stress/layers"));
            for (String layer : LAYERS) {
                Files.writeString(layers.resolve(layer), LAYER);
            }
            Files.createFile(
                    Files.createDirectory(layers.resolveSibling("target")).resolve("test-class-path"));
            checkout.copy(Path.of("../scripts"), "scripts");
            String script = checkout.copy(Path.of("run"), "stress/run").toString();

            for (String mode : List.of("quick", "full")) {
                assertTrue(Child.run(List.of(script, "--no-build", mode)).contains("ran last"));
                for (String layer : LAYERS) {
                    List<String> command = List.of(script, "--no-build", mode, layer + ":broken");
                    try (Child run = Child.start("stress/run", Child.builder(command))) {
                        assertEquals(1, run.awaitExit(), run::transcript);
                        assertFalse(run.output().contains("ran last"), run::transcript);
                    }
                }
            }
        }
    }
}
