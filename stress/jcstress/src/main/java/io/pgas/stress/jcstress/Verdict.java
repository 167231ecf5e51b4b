package io.pgas.stress.jcstress;

import io.pgas.stress.jcstress.Plan.Fork;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.GradingResult;

/** What became of a fork. An outcome that its test does not list as acceptable is forbidden. */
record Verdict(Fork fork, TestResult result) {
    /** jcstress passes a fork however little it did. */
    private static final long FEWEST_SAMPLES = 100;

    boolean passes() {
        return problem().isEmpty();
    }

    String report() {
        String outcomes = result.grading().gradingResults.values().stream()
                .filter(outcome -> outcome.count > 0)
                .map(outcome -> outcome.count + (isForbidden(outcome) ? " forbidden (" : " (") + outcome.id + ")")
                .collect(Collectors.joining(", "));
        if (passes()) {
            return "ran " + fork.name() + (fork.isControl() ? ", and caught it: " : ": ") + outcomes;
        }
        return Stream.of(result.getMessages(), result.getVmOut(), result.getVmErr())
                .flatMap(List::stream)
                .map(line -> "\n    " + line)
                .collect(Collectors.joining("", "FAILED " + fork.name() + ": " + problem() + ": " + outcomes, ""));
    }

    private String problem() {
        if (result.status() != Status.NORMAL) {
            return result.status().toString();
        }
        if (result.grading().isPassed == fork.isControl()) {
            return fork.isControl() ? "the control was not caught" : "an outcome is forbidden";
        }
        return result.getTotalCount() < FEWEST_SAMPLES ? "there are too few samples" : "";
    }

    private static boolean isForbidden(GradingResult outcome) {
        return outcome.expect == Expect.FORBIDDEN || outcome.expect == Expect.UNKNOWN;
    }
}
