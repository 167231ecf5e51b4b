package io.pgas.benchmarks.report;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one line of a row should reach. Lines are named by their labels.
 *
 * @param rivalName what the text calls the rivals
 * @param rivals the lines of which the best counts; none if the bound is absolute
 */
public record Target(Kind kind, String subject, double bound, String rivalName, List<String> rivals) {
    /** The harness's own few bytes, over millions of calls, stay below this; the smallest object takes 16. */
    static final double NO_BYTES = 0.1;

    /** What the bound limits. */
    public enum Kind {
        SPEED_AT_LEAST,
        TIME_AT_MOST,
        CORE_SHARE_AT_MOST,
        RATIO_AT_MOST,
        NO_ALLOCATION
    }

    /** How a target came out. It is open if a figure is lacking that could still make it miss. */
    enum Outcome {
        HELD,
        MISSED,
        OPEN
    }

    /**
     * A target set against a row's figures.
     *
     * @param reached in the terms of the bound, or NaN
     * @param rival the best of the measured rivals
     */
    record Verdict(Target target, double reached, @Nullable Score rival, Outcome outcome) {}

    /** Wants the subject to be at least {@code times} as fast as the best rival. */
    public static Target speed(String subject, double times, String rivalName, List<String> rivals) {
        return new Target(Kind.SPEED_AT_LEAST, subject, times, rivalName, rivals);
    }

    /** Wants the subject to be at least {@code times} as fast as one rival. */
    public static Target speed(String subject, double times, String rival) {
        return speed(subject, times, rival, List.of(rival));
    }

    /** Wants the subject to take at most {@code times} as long as the best rival. */
    public static Target time(String subject, double times, String rivalName, List<String> rivals) {
        return new Target(Kind.TIME_AT_MOST, subject, times, rivalName, rivals);
    }

    /** Wants the subject to take at most {@code times} as long as one rival. */
    public static Target time(String subject, double times, String rival) {
        return time(subject, times, rival, List.of(rival));
    }

    /** Wants the subject to use at most {@code percent} of a core. */
    public static Target coreShare(String subject, double percent) {
        return new Target(Kind.CORE_SHARE_AT_MOST, subject, percent, "", List.of());
    }

    /** Wants the subject's figure, which is a ratio itself, to be at most {@code bound}. */
    public static Target ratio(String subject, double bound) {
        return new Target(Kind.RATIO_AT_MOST, subject, bound, "", List.of());
    }

    /** Wants the subject to allocate nothing on the Java heap. */
    public static Target noAllocation(String subject) {
        return new Target(Kind.NO_ALLOCATION, subject, NO_BYTES, "", List.of());
    }

    String text() {
        String number = Unit.digits(bound);
        return switch (kind) {
            case SPEED_AT_LEAST -> "%s: at least %s × the speed of %s".formatted(subject, number, rivalName);
            case TIME_AT_MOST -> "%s: at most %s × the time of %s".formatted(subject, number, rivalName);
            case CORE_SHARE_AT_MOST -> "%s: at most %s%% of a core".formatted(subject, number);
            case RATIO_AT_MOST -> "%s: at most %s ×".formatted(subject, number);
            case NO_ALLOCATION -> subject + ": no allocation";
        };
    }

    Verdict judge(List<Score> scores) {
        Score ours = find(scores, subject);
        List<Score> measured = rivals.stream()
                .map(label -> find(scores, label))
                .filter(Score::isMeasured)
                .toList();
        Score best =
                measured.stream().min(Comparator.comparingDouble(Score::median)).orElse(null);
        double theirs = best == null ? Double.NaN : best.median();
        double reached = switch (kind) {
            case SPEED_AT_LEAST -> theirs / ours.median();
            case TIME_AT_MOST -> ours.median() / theirs;
            case CORE_SHARE_AT_MOST, RATIO_AT_MOST -> ours.median();
            case NO_ALLOCATION -> ours.allocated();
        };
        if (kind == Kind.SPEED_AT_LEAST ? reached < bound : reached > bound) {
            return new Verdict(this, reached, best, Outcome.MISSED);
        }
        boolean complete = !Double.isNaN(reached) && measured.size() == rivals.size();
        return new Verdict(this, reached, best, complete ? Outcome.HELD : Outcome.OPEN);
    }

    private static Score find(List<Score> scores, String label) {
        return scores.stream()
                .filter(score -> score.label().equals(label))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("a target names " + label + ", which its row lacks"));
    }
}
