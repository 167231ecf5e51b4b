package io.pgas.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunTestsTest {
    @ParameterizedTest
    @CsvSource({
        "$Specimen#passes, true, 1 passed",
        "$Specimen#skips, false, no such machine",
        "$Specimen#fails, false, as planned",
        "$Specimen, false, as planned",
        "$Specimen#renamed, false, FAILED",
        "$Renamed, false, FAILED",
        "$Empty, false, no test ran",
        "$Specimen@specimen, true, 1 passed",
        "$Specimen@unused, false, no test ran"
    })
    void onlyASelectorUnderWhichSomethingRanAndNothingFailedPasses(String selector, boolean passes, String reported) {
        ByteArrayOutputStream report = new ByteArrayOutputStream();
        assertEquals(
                passes,
                RunTests.run(selector.replace("$", getClass().getName() + "$"), new PrintStream(report, true, UTF_8)));
        assertTrue(report.toString(UTF_8).contains(reported), report.toString(UTF_8));
    }

    static final class Empty {}

    static final class Specimen {
        @Test
        @Tag("specimen")
        void passes() {}

        @Test
        void skips() {
            abort("no such machine");
        }

        @Test
        void fails() {
            fail("as planned");
        }
    }
}
