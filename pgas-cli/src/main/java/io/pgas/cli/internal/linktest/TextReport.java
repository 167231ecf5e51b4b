package io.pgas.cli.internal.linktest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The findings for a terminal. The verdict comes last, where it stays in view. */
final class TextReport {
    private TextReport() {}

    static String of(Findings findings) {
        StringBuilder text = new StringBuilder();
        text.append("linktest on %d ranks: %s\n"
                .formatted(findings.size(), findings.plan().describe()));
        for (Measure measure : Measure.values()) {
            section(
                    text,
                    measure.title + ", " + measure.meaning + ", from the row's rank to the column's",
                    matrix(
                            findings,
                            link -> link instanceof Link.Live live ? measure.format(live.speed()) : link.kind()));
        }
        section(text, "Routes", matrix(findings, Link::kind));
        section(text, "Summary", findings.summaryTable());
        section(text, "Slowest links, retested one at a time", findings.slowestTable());
        text.append('\n');
        findings.faults().forEach(fault -> text.append(fault).append('\n'));
        return text.append(findings.verdict()).append('\n').toString();
    }

    private static List<List<String>> matrix(Findings findings, Function<Link, String> cell) {
        List<String> heading = new ArrayList<>(List.of(""));
        IntStream.range(0, findings.size()).forEach(to -> heading.add(Integer.toString(to)));
        List<List<String>> table = new ArrayList<>(List.of(heading));
        for (int from = 0; from < findings.size(); from++) {
            List<String> line = new ArrayList<>(List.of(Integer.toString(from)));
            for (int to = 0; to < findings.size(); to++) {
                line.add(from == to ? "." : cell.apply(findings.link(from, to)));
            }
            table.add(line);
        }
        return table;
    }

    private static void section(StringBuilder text, String title, List<List<String>> table) {
        if (table.size() == 1) {
            return;
        }
        int[] widths = IntStream.range(0, table.getFirst().size())
                .map(column -> table.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        text.append('\n').append(title).append('\n');
        for (List<String> line : table) {
            for (int column = 0; column < widths.length; column++) {
                text.repeat(' ', 2 + widths[column] - line.get(column).length()).append(line.get(column));
            }
            text.append('\n');
        }
    }
}
