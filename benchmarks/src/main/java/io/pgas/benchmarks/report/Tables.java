package io.pgas.benchmarks.report;

import io.pgas.benchmarks.report.Score.Absence;
import io.pgas.benchmarks.report.Score.Cause;
import io.pgas.benchmarks.report.Target.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Markdown tables, padded so that they read as well in a terminal. */
public final class Tables {
    private Tables() {}

    /** Returns a line for each contestant of each row, and under the table why any has no figures. */
    public static String figures(List<RowResult> rows) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("Work", "Contestant", "Median", "p99", "Spread", "Allocated", "Time ÷ ours"));
        List<String> notes = new ArrayList<>();
        for (RowResult row : rows) {
            String title = row.title();
            for (Score score : row.scores()) {
                if (score.isAbsentBecause(Cause.NOT_CHOSEN)) {
                    continue;
                }
                Absence absence = score.absence();
                if (absence != null) {
                    notes.add("\n- %s, %s: %s".formatted(row.name(), score.label(), oneLine(absence.detail())));
                }
                lines.add(List.of(
                        title,
                        score.label(),
                        absence == null ? row.unit().format(score.median()) : words(absence.cause()),
                        Unit.TIME.format(score.p99()),
                        Double.isFinite(score.spread()) ? Math.round(100 * score.spread()) + "%" : "",
                        bytes(score.allocated()),
                        Unit.digits(row.relative(score))));
                title = "";
            }
        }
        return render(lines) + (notes.isEmpty() ? "" : String.join("", notes) + "\n");
    }

    /** Returns a line for each target. */
    public static String targets(List<RowResult> rows) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("Row", "Target", "Reached", "Verdict"));
        for (RowResult row : rows) {
            for (Verdict verdict : row.verdicts()) {
                String outcome = switch (verdict.outcome()) {
                    case HELD -> "held";
                    case MISSED -> "**missed**";
                    case OPEN -> "not all measured";
                };
                lines.add(List.of("`" + row.name() + "`", verdict.target().text(), reached(verdict), outcome));
            }
        }
        return render(lines);
    }

    /** Returns a line for each footprint. */
    public static String footprints(List<Footprint> footprints) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("Route", "Ranks", "Talked to", "Shared", "Resident", "Mappings or connections", "Sockets"));
        for (Footprint footprint : footprints) {
            lines.add(List.of(
                    footprint.route(),
                    Integer.toString(footprint.ranks()),
                    footprint.contact(),
                    Unit.digits(footprint.sharedKib() / 1024.0) + " MiB",
                    Unit.digits(footprint.residentKib() / 1024.0) + " MiB",
                    Long.toString(footprint.peers()),
                    Long.toString(footprint.sockets())));
        }
        return render(lines);
    }

    private static String reached(Verdict verdict) {
        if (!Double.isFinite(verdict.reached())) {
            return "";
        }
        return switch (verdict.target().kind()) {
            case SPEED_AT_LEAST, TIME_AT_MOST -> Unit.digits(verdict.reached()) + " ×";
            case RATIO_AT_MOST -> Unit.RATIO.format(verdict.reached());
            case CORE_SHARE_AT_MOST -> Unit.CORE_SHARE.format(verdict.reached());
            case NO_ALLOCATION -> bytes(verdict.reached());
        };
    }

    private static String bytes(double allocated) {
        if (Double.isNaN(allocated)) {
            return "";
        }
        return (allocated <= Target.NO_BYTES ? "0" : Unit.digits(allocated)) + " B";
    }

    private static String words(Cause cause) {
        return cause.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** A failure's detail is another program's output, so it goes into a code span. */
    private static String oneLine(String detail) {
        return "`" + detail.strip().replace('`', '\'').replaceAll("\\s+", " ") + "`";
    }

    private static String render(List<List<String>> lines) {
        int[] widths = IntStream.range(0, lines.getFirst().size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        List<List<String>> ruled = new ArrayList<>(lines);
        ruled.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        return ruled.stream()
                .map(line -> IntStream.range(0, widths.length)
                        .mapToObj(column -> pad(line.get(column), widths[column]))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining());
    }

    private static String pad(String cell, int width) {
        return cell + " ".repeat(width - cell.length());
    }
}
