package io.pgas.cli.internal.service;

import static io.pgas.cli.internal.json.Json.array;
import static io.pgas.cli.internal.json.Json.quote;

import io.pgas.cli.internal.json.Json;
import io.pgas.collections.internal.names.Descriptor;

/** The status for programs, in the form that docs/operating.md gives. */
final class StatusJson {
    private StatusJson() {}

    static String of(Status status) {
        return "{\n  \"cluster\": " + quote(status.cluster())
                + ",\n  \"size\": " + status.ranks().size()
                + ",\n  \"copies\": 1,\n  \"ready\": " + status.problems().isEmpty()
                + ",\n  \"ranks\": "
                + array(status.ranks().stream().map(StatusJson::rank).toList())
                + ",\n  \"structures\": "
                + array(status.structures().stream()
                        .map(structure -> structure(structure, "ranks"))
                        .toList())
                + "\n}\n";
    }

    private static String rank(Status.Rank rank) {
        Status.Reach reach = rank.reach();
        return "{\"rank\": " + rank.rank()
                + ", \"state\": " + quote(rank.state())
                + ", \"route\": " + (reach == null ? "null" : quote(reach.route()))
                + ", \"address\": " + quoteIfAny(rank.address())
                + ", \"incarnation\": " + (rank.incarnation() == 0 ? "null" : rank.incarnation())
                + ", \"reservedBytes\": "
                + (reach == null ? "null" : reach.inventory().reservedBytes())
                + ", \"limitBytes\": "
                + (reach == null ? "null" : reach.inventory().limitBytes())
                + ", \"problem\": " + quoteIfAny(rank.problem()) + "}";
    }

    static String structure(Status.Structure structure, String places) {
        Descriptor descriptor = structure.descriptor();
        return "{\"name\": " + quote(descriptor.name())
                + ", \"kind\": " + quote(descriptor.kind().toString())
                + ", \"codecs\": "
                + descriptor.codecIds().stream().map(Json::quote).toList()
                + ", " + quote(places) + ": " + structure.ranks()
                + ", \"reservedBytes\": " + structure.reservedBytes() + "}";
    }

    static String quoteIfAny(String text) {
        return text.isEmpty() ? "null" : quote(text);
    }
}
