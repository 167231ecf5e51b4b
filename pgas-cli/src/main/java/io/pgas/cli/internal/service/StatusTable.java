package io.pgas.cli.internal.service;

import static io.pgas.cli.internal.service.Tables.append;
import static io.pgas.cli.internal.service.Tables.bytes;
import static io.pgas.cli.internal.service.Tables.printable;

import java.util.List;

/** The status for people. */
final class StatusTable {
    private static final String UNKNOWN = "-";

    private StatusTable() {}

    static String of(Status status) {
        long up = status.ranks().stream().filter(Status.Rank::up).count();
        StringBuilder text = new StringBuilder("service " + status.cluster() + ": " + up + " of "
                + status.ranks().size() + " ranks up, one copy\n\n");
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
        status.problems()
                .forEach(problem -> text.append('\n').append(printable(problem)).append('\n'));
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

    static List<String> row(Status.Structure structure) {
        List<Integer> ranks = structure.ranks();
        return List.of(
                printable(structure.descriptor().name()),
                structure.descriptor().kind().toString(),
                ranks.getFirst() + (ranks.size() == 1 ? "" : "-" + ranks.getLast()),
                bytes(structure.reservedBytes()));
    }
}
