package io.pgas.cli.internal.service;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The status for people. */
final class StatusTable {
    private static final String UNKNOWN = "-";
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private StatusTable() {}

    static String of(Status status) {
        long up = status.ranks().stream().filter(Status.Rank::up).count();
        StringBuilder text = new StringBuilder("service " + status.cluster() + ": " + up + " of "
                + status.ranks().size() + " ranks up\n\n");
        append(
                text,
                List.of("RANK", "STATE", "ROUTE", "ADDRESS", "INCARNATION", "MEMORY", "LIMIT"),
                status.ranks().stream().map(StatusTable::row));
        if (!status.structures().isEmpty()) {
            append(
                    text.append('\n'),
                    List.of("STRUCTURE", "KIND", "RANKS", "MEMORY"),
                    status.structures().stream().map(StatusTable::row));
        }
        status.ranks().stream()
                .filter(rank -> !rank.problem().isEmpty())
                .forEach(rank ->
                        text.append('\n').append(printable(rank.problem())).append('\n'));
        return text.toString();
    }

    private static List<String> row(Status.Rank rank) {
        Status.Reach reach = rank.reach();
        return List.of(
                Integer.toString(rank.rank()),
                rank.state(),
                reach == null ? UNKNOWN : reach.route(),
                rank.address().isEmpty() ? UNKNOWN : rank.address(),
                rank.incarnation() == 0 ? UNKNOWN : Long.toString(rank.incarnation()),
                reach == null ? UNKNOWN : bytes(reach.inventory().reservedBytes()),
                reach == null ? UNKNOWN : bytes(reach.inventory().limitBytes()));
    }

    private static List<String> row(Status.Structure structure) {
        List<Integer> ranks = structure.ranks();
        return List.of(
                printable(structure.descriptor().name()),
                structure.descriptor().kind().toString(),
                ranks.getFirst() + (ranks.size() == 1 ? "" : "-" + ranks.getLast()),
                bytes(structure.reservedBytes()));
    }

    private static void append(StringBuilder text, List<String> heading, Stream<List<String>> body) {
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

    private static String bytes(long count) {
        double amount = count / 1024.0;
        int unit = 0;
        for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
            amount /= 1024;
        }
        return String.format(Locale.ROOT, "%.1f %s", amount, UNITS.get(unit));
    }

    /** Keeps a name from breaking a line or steering the terminal. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }
}
