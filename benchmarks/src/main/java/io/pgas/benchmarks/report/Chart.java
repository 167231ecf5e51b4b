package io.pgas.benchmarks.report;

import io.pgas.benchmarks.report.Target.Kind;
import io.pgas.benchmarks.report.Target.Outcome;
import io.pgas.benchmarks.report.Target.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * An SVG of our speed over each rival's, on a logarithmic axis: a bar for each target, and for each other product's
 * best.
 */
final class Chart {
    private static final int WIDTH = 1040;
    private static final int MARGIN = 16;
    private static final int RIVALS_LEFT = 280;
    private static final int PLOT_LEFT = 590;
    private static final int PLOT_RIGHT = 920;
    private static final int TOP = 84;
    private static final int LINE = 18;
    private static final int ROW_GAP = 8;
    private static final String HELD = "#1a7f64";
    private static final String MISSED = "#d1491f";
    private static final String NEUTRAL = "#8c959f";

    /** A bar, whose {@code wanted} speed is NaN if it has no target. */
    private record Bar(String rival, double speed, double wanted, Outcome outcome) {}

    private final StringBuilder svg = new StringBuilder();
    private final int lowestPower;
    private final int highestPower;

    private Chart(List<Bar> bars) {
        double lowest = 0.1;
        double highest = 10;
        for (Bar bar : bars) {
            double wanted = Double.isNaN(bar.wanted()) ? 1 : bar.wanted();
            lowest = Math.min(lowest, Math.min(bar.speed(), wanted));
            highest = Math.max(highest, Math.max(bar.speed(), wanted));
        }
        lowestPower = (int) Math.floor(Math.log10(lowest));
        highestPower = (int) Math.ceil(Math.log10(highest));
    }

    static String of(List<RowResult> rows) {
        List<RowResult> shown =
                rows.stream().filter(row -> !bars(row).isEmpty()).toList();
        List<Bar> bars = shown.stream().flatMap(row -> bars(row).stream()).toList();
        int bottom = TOP + (bars.size() * LINE) + (shown.size() * ROW_GAP);
        Chart chart = new Chart(bars);
        chart.drawFrame(bottom);
        int top = TOP;
        for (RowResult row : shown) {
            top = chart.drawRow(row, top);
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$s %2$s" width="%1$s" height="%2$s" \
                font-family="sans-serif" font-size="12" fill="#1f2328" role="img">
                <title>The speed of pgas over each rival's</title>
                <rect width="%1$s" height="%2$s" fill="#ffffff"/>
                %3$s</svg>
                """.formatted(WIDTH, bottom + MARGIN, chart.svg);
    }

    private static List<Bar> bars(RowResult row) {
        List<Bar> bars = new ArrayList<>();
        Set<String> drawn = new HashSet<>();
        for (Verdict verdict : row.verdicts()) {
            Score rival = verdict.rival();
            if (rival != null && Double.isFinite(verdict.reached())) {
                Target target = verdict.target();
                double exponent = target.kind() == Kind.SPEED_AT_LEAST ? 1 : -1;
                bars.add(new Bar(
                        rival.isOurs() ? target.subject() + " against " + rival.label() : rival.label(),
                        Math.pow(verdict.reached(), exponent),
                        Math.pow(target.bound(), exponent),
                        verdict.outcome()));
                drawn.add(rival.label());
            }
        }
        Set<String> products = new HashSet<>();
        List<Score> fastestFirst = row.scores().stream()
                .filter(score -> !score.isOurs() && Double.isFinite(row.relative(score)))
                .sorted(Comparator.comparingDouble(Score::median))
                .toList();
        for (Score score : fastestFirst) {
            if (products.add(score.contestant()) && drawn.add(score.label())) {
                bars.add(new Bar(score.label(), row.relative(score), Double.NaN, Outcome.OPEN));
            }
        }
        return bars;
    }

    private void drawFrame(int bottom) {
        text(MARGIN, 26, "font-size=\"16\" font-weight=\"bold\"", "The speed of pgas over each rival's");
        int left = MARGIN;
        for (Outcome outcome : Outcome.values()) {
            box(left, 40, 12, 12, colour(outcome));
            text(
                    left + 18,
                    50,
                    "",
                    switch (outcome) {
                        case HELD -> "target held";
                        case MISSED -> "target missed";
                        case OPEN -> "no verdict";
                    });
            left += 120;
        }
        box(left, 38, 2, 16, "#1f2328");
        text(left + 8, 50, "", "target");
        text(position(1) - 8, 50, "text-anchor=\"end\"", "← pgas is slower");
        text(position(1) + 8, 50, "", "pgas is faster →");
        for (int power = lowestPower; power <= highestPower; power++) {
            double speed = Math.pow(10, power);
            box(position(speed), TOP - 4, 1, bottom - TOP + 4, power == 0 ? "#57606a" : "#d8dee4");
            text(position(speed), TOP - 10, "text-anchor=\"middle\"", Unit.digits(speed) + "×");
        }
    }

    /** Returns where the next row starts. */
    private int drawRow(RowResult row, int rowTop) {
        box(MARGIN, rowTop, WIDTH - (2 * MARGIN), 1, "#eaeef2");
        int top = rowTop + (ROW_GAP / 2);
        text(MARGIN, top + 13, "", row.title());
        for (Bar bar : bars(row)) {
            int end = position(bar.speed());
            text(RIVALS_LEFT, top + 13, "fill=\"#57606a\"", bar.rival());
            box(Math.min(end, position(1)), top + 3, Math.abs(end - position(1)) + 1, 12, colour(bar.outcome()));
            if (!Double.isNaN(bar.wanted())) {
                box(position(bar.wanted()) - 1, top + 1, 2, 16, "#1f2328");
            }
            String mark = bar.outcome() == Outcome.MISSED ? "missed " : "";
            text(WIDTH - MARGIN, top + 13, "text-anchor=\"end\"", mark + Unit.digits(bar.speed()) + "×");
            top += LINE;
        }
        return top + (ROW_GAP / 2);
    }

    private int position(double speed) {
        double share = (Math.log10(speed) - lowestPower) / (highestPower - lowestPower);
        return PLOT_LEFT + (int) Math.round(share * (PLOT_RIGHT - PLOT_LEFT));
    }

    private static String colour(Outcome outcome) {
        return switch (outcome) {
            case HELD -> HELD;
            case MISSED -> MISSED;
            case OPEN -> NEUTRAL;
        };
    }

    private void box(int left, int top, int width, int height, String colour) {
        svg.append("<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"/>\n"
                .formatted(left, top, width, height, colour));
    }

    private void text(int left, int baseline, String attributes, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        svg.append("<text x=\"%s\" y=\"%s\" %s>%s</text>\n".formatted(left, baseline, attributes, escaped));
    }
}
