package io.pgas.cli.internal.service;

import static io.pgas.cli.internal.json.Json.array;
import static io.pgas.cli.internal.json.Json.quote;
import static io.pgas.cli.internal.json.Json.quoteIfAny;

import io.pgas.RouteKind;
import io.pgas.cli.internal.json.Json;
import io.pgas.collections.internal.names.Overview;
import io.pgas.collections.internal.names.Overview.Fill;
import io.pgas.collections.internal.names.Overview.Rank;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;

/** What a client sees of a service with one copy, for people and, in the form that docs/monitoring.md gives, for programs. */
record DirectStatus(String cluster, Overview overview, IntFunction<String> addresses) {
    private static final String UNKNOWN = "-";

    String table() {
        long up = overview.ranks().stream().filter(Rank::isUp).count();
        StringBuilder text = new StringBuilder(
                "service " + cluster + ": " + up + " of " + overview.ranks().size() + " ranks up, one copy\n\n");
        Tables.append(
                text,
                List.of("RANK", "STATE", "ROUTE", "ADDRESS", "INCARNATION", "MEMORY", "LIMIT", "FULL"),
                overview.ranks().stream().map(this::row));
        StructureRows.appendTable(text, overview.structures(), "ranks");
        Tables.appendProblems(text, overview.problems());
        return text.toString();
    }

    String json() {
        return "{\n  \"cluster\": " + quote(cluster)
                + ",\n  \"size\": " + overview.ranks().size()
                + ",\n  \"copies\": 1,\n  \"ready\": " + overview.problems().isEmpty()
                + ",\n  \"available\": " + overview.isComplete()
                + ",\n  \"problems\": "
                + array(overview.problems().stream().map(Json::quote).toList())
                + ",\n  \"ranks\": "
                + array(overview.ranks().stream().map(this::rankJson).toList())
                + ",\n  \"structures\": " + StructureRows.json(overview.structures(), "ranks")
                + "\n}\n";
    }

    private List<String> row(Rank rank) {
        Fill fill = rank.fill();
        String address = addresses.apply(rank.rank());
        return List.of(
                Integer.toString(rank.rank()),
                state(rank),
                route(rank).isEmpty() ? UNKNOWN : route(rank),
                address.isEmpty() ? UNKNOWN : address,
                rank.incarnation() == 0 ? UNKNOWN : Long.toString(rank.incarnation()),
                fill == null ? UNKNOWN : Tables.bytes(fill.reservedBytes()),
                fill == null ? UNKNOWN : Tables.bytes(fill.limitBytes()),
                fill == null ? UNKNOWN : Tables.percent(fill.reservedBytes(), fill.limitBytes()));
    }

    private String rankJson(Rank rank) {
        Fill fill = rank.fill();
        return "{\"rank\": " + rank.rank()
                + ", \"state\": " + quote(state(rank))
                + ", \"route\": " + quoteIfAny(route(rank))
                + ", \"address\": " + quoteIfAny(addresses.apply(rank.rank()))
                + ", \"incarnation\": " + (rank.incarnation() == 0 ? "null" : rank.incarnation())
                + ", \"reservedBytes\": " + (fill == null ? "null" : fill.reservedBytes())
                + ", \"limitBytes\": " + (fill == null ? "null" : fill.limitBytes())
                + ", \"problem\": " + quoteIfAny(rank.problem()) + "}";
    }

    private static String state(Rank rank) {
        return rank.isUp() ? "up" : "down";
    }

    private static String route(Rank rank) {
        RouteKind route = rank.route();
        return route == null ? "" : route.name().toLowerCase(Locale.ROOT);
    }
}
