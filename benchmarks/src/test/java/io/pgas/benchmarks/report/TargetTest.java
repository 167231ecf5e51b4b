package io.pgas.benchmarks.report;

import static io.pgas.benchmarks.report.Scores.score;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.benchmarks.report.Score.Cause;
import io.pgas.benchmarks.report.Target.Outcome;
import io.pgas.benchmarks.report.Target.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

class TargetTest {
    private static final Target TWICE_THE_BEST = Target.speed("pgas", 2, "the best", List.of("slow", "quick"));

    @Test
    void theBestRivalCounts() {
        Verdict verdict = TWICE_THE_BEST.judge(List.of(score("pgas", 10), score("slow", 1000), score("quick", 19)));
        assertEquals(Outcome.MISSED, verdict.outcome());
        assertEquals(1.9, verdict.reached());
        assertEquals("quick", verdict.rival().label());
    }

    @Test
    void reachingTheBoundExactlyHolds() {
        assertEquals(Outcome.HELD, outcome(TWICE_THE_BEST, score("pgas", 10), score("slow", 99), score("quick", 20)));
        assertEquals(Outcome.HELD, outcome(Target.time("pgas", 1.5, "bare"), score("pgas", 15), score("bare", 10)));
    }

    @Test
    void aBoundOnTimeIsMissedFromAbove() {
        assertEquals(Outcome.MISSED, outcome(Target.time("pgas", 1.5, "bare"), score("pgas", 16), score("bare", 10)));
    }

    @Test
    void anAbsentRivalKeepsATargetFromHoldingButNotFromBeingMissed() {
        Score absent = Score.absent("quick", "quick", Cause.NOT_INSTALLED, "install it");
        assertEquals(Outcome.OPEN, outcome(TWICE_THE_BEST, score("pgas", 10), score("slow", 1000), absent));
        assertEquals(Outcome.MISSED, outcome(TWICE_THE_BEST, score("pgas", 10), score("slow", 11), absent));
    }

    @Test
    void noTargetHoldsWithoutOurFigure() {
        Score absent = Score.absent("pgas", "pgas", Cause.FAILED, "wrong result");
        assertEquals(Outcome.OPEN, outcome(TWICE_THE_BEST, absent, score("slow", 1), score("quick", 1)));
        assertEquals(Outcome.OPEN, outcome(Target.noAllocation("pgas"), absent));
        assertEquals(Outcome.OPEN, outcome(Target.coreShare("pgas", 2), absent));
    }

    @Test
    void theHarnesssOwnBytesAreNoAllocationButAnObjectEveryHundredCallsIs() {
        assertEquals(Outcome.HELD, outcome(Target.noAllocation("pgas"), allocating(0.004)));
        assertEquals(Outcome.MISSED, outcome(Target.noAllocation("pgas"), allocating(0.16)));
    }

    @Test
    void aShareOfACoreIsAbsolute() {
        assertEquals(Outcome.HELD, outcome(Target.coreShare("pgas", 2), score("pgas", 1.9)));
        assertEquals(Outcome.MISSED, outcome(Target.coreShare("pgas", 2), score("pgas", 2.1)));
    }

    @Test
    void aMissOrAFailureSpoilsARowButAPeerThatIsNotInstalledDoesNot() {
        assertTrue(rowWith(score("rival", 20)).isClean());
        assertTrue(
                rowWith(Score.absent("rival", "rival", Cause.NOT_INSTALLED, "")).isClean());
        assertFalse(rowWith(score("rival", 19)).isClean());
        assertFalse(rowWith(Score.absent("rival", "rival", Cause.FAILED, "")).isClean());
    }

    private static RowResult rowWith(Score rival) {
        return new RowResult(
                "row", "", Unit.TIME, List.of(score("pgas", 10), rival), List.of(Target.speed("pgas", 2, "rival")), 1);
    }

    private static Score allocating(double bytes) {
        return Score.of("pgas", "pgas", List.of(new Sample(1, 1, bytes)));
    }

    private static Outcome outcome(Target target, Score... scores) {
        return target.judge(List.of(scores)).outcome();
    }
}
