package io.pgas.collections.history;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.pgas.RouteKind;
import io.pgas.testing.history.Linearization;
import io.pgas.testing.history.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Histories of real processes, which stress/run records and {@code mvn verify} does not. */
class RecordedHistories {
    private static final int ROUNDS = Integer.getInteger("pgas.history.rounds", 1);

    /** How many more rounds may pass before calls have overlapped, or a control has gone wrong. */
    private static final int SPARE_ROUNDS = 20;

    @AutoClose
    private static final Recorder RECORDER = new Recorder();

    @BeforeAll
    static void startTheService() {
        RECORDER.start();
    }

    /** The killed clients take the two routes by turns. */
    @ParameterizedTest
    @CsvSource({
        "WORDS,AERON,MAPPED",
        "MAP,MAPPED,AERON",
        "MOVING_MAP,MAPPED,MAPPED",
        "QUEUE,MAPPED,AERON",
        "LIST,AERON,MAPPED"
    })
    void callsByEveryRouteAreLinearizableThoughACallerIsKilled(Subject subject, RouteKind first, RouteKind second) {
        Coverage coverage = new Coverage();
        for (int round = 0; round < ROUNDS || !coverage.isEnough(); round++) {
            assertTrue(round < ROUNDS + SPARE_ROUNDS, () -> "too little was tested: " + coverage);
            List<Operation> history = RECORDER.recordWithDeath(subject, round % 2 == 0 ? first : second);
            Linearization.findViolation(subject.model(), history).ifPresent(violation -> fail(violation));
            coverage.add(history);
        }
        System.out.println(subject + ": " + coverage);
    }

    @ParameterizedTest
    @EnumSource(names = {"TORN_ADD", "TORN_POLL", "TORN_MOVE", "UNCHECKED_READ"})
    void catchesACallThatIsNotAtomic(Subject control) {
        assertTrue(Stream.generate(() -> RECORDER.record(control))
                .limit(SPARE_ROUNDS)
                .anyMatch(history ->
                        Linearization.findViolation(control.model(), history).isPresent()));
    }
}
