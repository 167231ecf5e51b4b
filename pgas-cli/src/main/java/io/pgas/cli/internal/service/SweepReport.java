package io.pgas.cli.internal.service;

import io.pgas.cli.internal.json.Json;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tally.Item;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a sweep recovered on each rank, in the forms that docs/monitoring.md gives. */
record SweepReport(String cluster, String unit, List<Tally> ranks) {
    private record Column(Item item, String heading, String member) {
        String cell(Tally tally) {
            return item == Item.BYTES ? Tables.bytes(tally.get(item)) : Long.toString(tally.get(item));
        }
    }

    private static final List<Column> COLUMNS = List.of(
            new Column(Item.BYTES, "MEMORY", "bytes"),
            new Column(Item.BLOCKS, "BLOCKS", "blocks"),
            new Column(Item.SLABS, "SLABS", "slabs"),
            new Column(Item.POOLS, "POOLS", "pools"),
            new Column(Item.LIST_NODES, "NODES", "listNodes"),
            new Column(Item.LIST_SLOTS, "SLOTS", "listSlots"),
            new Column(Item.MISCOUNTS, "MISCOUNTS", "miscounts"));

    boolean isComplete() {
        return complete() == ranks.size();
    }

    String table() {
        StringBuilder text = new StringBuilder("service " + cluster + ": " + complete() + " of " + ranks.size() + " "
                + unit + "s swept completely\n\n");
        Tables.append(
                text,
                row(unit.toUpperCase(Locale.ROOT), COLUMNS.stream().map(Column::heading)),
                IntStream.range(0, ranks.size())
                        .mapToObj(rank -> row(
                                Integer.toString(rank), COLUMNS.stream().map(column -> column.cell(ranks.get(rank))))));
        for (int rank = 0; rank < ranks.size(); rank++) {
            for (String obstacle : ranks.get(rank).obstacles()) {
                text.append("\n" + unit + " " + rank + ": " + Tables.printable(obstacle) + "\n");
            }
        }
        return text.toString();
    }

    String json() {
        return "{\n  \"cluster\": " + Json.quote(cluster)
                + ",\n  \"complete\": " + isComplete()
                + ",\n  \"" + unit + "s\": "
                + Json.array(
                        IntStream.range(0, ranks.size()).mapToObj(this::json).toList())
                + "\n}\n";
    }

    private String json(int rank) {
        Tally tally = ranks.get(rank);
        return "{\"" + unit + "\": " + rank
                + COLUMNS.stream()
                        .map(column -> ", \"" + column.member + "\": " + tally.get(column.item))
                        .collect(Collectors.joining())
                + ", \"obstacles\": "
                + tally.obstacles().stream().map(Json::quote).toList() + "}";
    }

    private long complete() {
        return ranks.stream().filter(tally -> tally.obstacles().isEmpty()).count();
    }

    private static List<String> row(String first, Stream<String> rest) {
        return Stream.concat(Stream.of(first), rest).toList();
    }
}
