package io.pgas.benchmarks.report;

import io.pgas.benchmarks.report.Score.Cause;
import io.pgas.benchmarks.report.Target.Outcome;
import io.pgas.benchmarks.report.Target.Verdict;
import java.util.List;

/**
 * One piece of work, as every contestant did it.
 *
 * @param scores first ours, which the others are compared with
 * @param seconds how long the row took, with starting and warming
 */
public record RowResult(
        String name, String title, Unit unit, List<Score> scores, List<Target> targets, double seconds) {
    /** Tells whether no contestant failed and no target was missed. */
    public boolean isClean() {
        return scores.stream().noneMatch(score -> score.isAbsentBecause(Cause.FAILED))
                && verdicts().stream().noneMatch(verdict -> verdict.outcome() == Outcome.MISSED);
    }

    List<Verdict> verdicts() {
        return targets.stream().map(target -> target.judge(scores)).toList();
    }

    /** Returns how many times as long as ours a score takes. */
    double relative(Score score) {
        return score.median() / scores.getFirst().median();
    }
}
