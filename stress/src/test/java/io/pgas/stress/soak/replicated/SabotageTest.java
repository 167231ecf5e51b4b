package io.pgas.stress.soak.replicated;

import io.pgas.testing.Scratch;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The controls run only in the full form, so this tells at once of a change to the source that leaves one behind. */
class SabotageTest {
    @ParameterizedTest
    @EnumSource
    void eachStillFitsTheSourceAndCompiles(Sabotage sabotage) throws IOException {
        try (Scratch classes = Scratch.onDisk()) {
            sabotage.plantIn(classes.path());
        }
    }
}
