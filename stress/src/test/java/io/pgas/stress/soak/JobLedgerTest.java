package io.pgas.stress.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The negative control of the soak's checks on jobs. */
class JobLedgerTest {
    private static final String SOUND = "submitting a;submitted a;dropped a 1;acknowledging a 2;stale a 2;"
            + "acknowledging a 4;acknowledged a 4;submitting b;submitting c;acknowledging c 1";

    @Test
    void redeliveriesAndCallsInDoubtPass() {
        assertEquals("3 jobs: 1 acknowledged, 1 acknowledgements in doubt, 1 claims dropped, 1 stale", check(SOUND));
    }

    @ParameterizedTest
    @CsvSource({
        "lost, submitting x;submitted x",
        "lost, submitting x;submitted x;dropped x 1",
        "lost, submitting x;acknowledging x 1;stale x 1",
        "invented, acknowledging x 1;acknowledged x 1",
        "invented, submitting x;not_submitted x;acknowledging x 1;acknowledged x 1",
        "back after, acknowledging a 5;acknowledged a 5",
        "delivered twice, acknowledging a 4;acknowledged a 4"
    })
    void theCheckCatchesAJobThatIsLostInventedOrAcknowledgedTwice(String verdict, String lines) {
        String message = assertThrows(AssertionError.class, () -> check(SOUND + ";" + lines))
                .getMessage();
        assertTrue(message.startsWith(verdict), message);
    }

    private static String check(String lines) {
        return JobLedger.check(Stream.of(lines.split(";", -1)).map(line -> line.split(" ", -1)));
    }
}
