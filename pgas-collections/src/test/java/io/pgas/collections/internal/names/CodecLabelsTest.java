package io.pgas.collections.internal.names;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalQueue;
import java.nio.file.Path;
import java.time.temporal.ChronoField;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CodecLabelsTest {
    record Stored(List<ChronoField> fields) {}

    record Wanted(Character.UnicodeScript script) {}

    @Test
    void aMismatchSpellsOutWhatBothDigestsStandFor(@TempDir Path directory) {
        try (Pgas pgas = Pgas.join(PgasConfig.builder().directory(directory).build())) {
            GlobalQueue.open(pgas, "queue", Codec.ofRecord(Stored.class));

            String message = assertThrows(
                            IllegalArgumentException.class,
                            () -> GlobalQueue.open(pgas, "queue", Codec.ofRecord(Wanted.class)))
                    .getMessage();

            assertTrue(message.contains("NANO_OF_DAY") && message.contains("CYRILLIC"), message);
        }
    }

    @Test
    void theIdThatEarlierReleasesStoredStillDecides() {
        Codec<Stored> codec = Codec.ofRecord(Stored.class);
        assertTrue(codec.id().contains("#"), codec.id());
        assertEquals(codec.id(), CodecLabels.id(CodecLabels.of(codec)));
        assertEquals(codec.id(), CodecLabels.id(codec.id()));
    }
}
