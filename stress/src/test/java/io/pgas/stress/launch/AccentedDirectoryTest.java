package io.pgas.stress.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A shell spells the directory's name in bytes, so that the test's own locale plays no part. */
@Tag("processes")
class AccentedDirectoryTest {
    @TempDir
    static Path locales;

    @BeforeAll
    static void compileLatin1() {
        Needs.programs("localedef");
        Needs.that(Files.exists(Path.of("/usr/share/i18n/locales/C")), "the sources of the locales");
        Child.run(List.of(
                "localedef",
                "-i",
                "C",
                "-f",
                "ISO-8859-1",
                locales.resolve("latin1").toString()));
    }

    @ParameterizedTest
    @CsvSource({"C.UTF-8, caf\\303\\251, AERON", "latin1, caf\\351, AERON", "latin1, caf\\351, MAPPED"})
    void ranksMeetInAnyLocaleThatCanNameTheDirectory(String locale, String name, String route) {
        try (Ranks ranks = new Ranks(2, route.equals("AERON") ? Layout.AERON : Layout.AUTO)) {
            inDirectory(ranks, locale, name).startAll();
            ranks.awaitSuccess();
            assertEquals(List.of(route, route), ranks.output());
        }
    }

    @ParameterizedTest
    @CsvSource({"C, caf\\303\\251", "C.UTF-8, caf\\351"})
    void aLocaleThatCannotNameItIsBlamedAndNoOtherDirectoryIsUsed(String locale, String name) {
        try (Ranks ranks = new Ranks(1, Layout.AUTO)) {
            String errors = inDirectory(ranks, locale, name).start(0).awaitFailure();
            assertTrue(errors.contains("set LC_ALL"), errors);
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    private static Program inDirectory(Ranks ranks, String locale, String name) {
        Program program = ranks.program(Neighbour.class)
                .env("LC_ALL", locale)
                .prefix(List.of("sh", "-c", "PGAS_DIR=$PGAS_DIR/$(printf \"$0\") exec \"$@\"", name));
        return locale.equals("latin1") ? program.env("LOCPATH", locales.toString()) : program;
    }
}
