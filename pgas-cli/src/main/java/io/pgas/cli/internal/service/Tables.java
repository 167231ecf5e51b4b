package io.pgas.cli.internal.service;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What the service commands' reports for people share. */
final class Tables {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private Tables() {}

    static void append(StringBuilder text, List<String> heading, Stream<List<String>> body) {
        List<List<String>> rows = Stream.concat(Stream.of(heading), body).toList();
        int[] widths = new int[heading.size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length - 1; column++) {
                text.append(row.get(column))
                        .repeat(' ', widths[column] - row.get(column).length() + 2);
            }
            text.append(row.getLast()).append('\n');
        }
    }

    static void appendProblems(StringBuilder text, List<String> problems) {
        problems.forEach(problem -> text.append('\n').append(printable(problem)).append('\n'));
    }

    static String percent(long part, long whole) {
        return Math.round(100.0 * part / Math.max(1, whole)) + "%";
    }

    static String bytes(long count) {
        double amount = count / 1024.0;
        int unit = 0;
        for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
            amount /= 1024;
        }
        return String.format(Locale.ROOT, "%.1f %s", amount, UNITS.get(unit));
    }

    /** Keeps a name from breaking a line or steering the terminal. */
    static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
