package io.pgas.cli.internal.service;

import static io.pgas.cli.internal.json.Json.quote;

import io.pgas.cli.internal.json.Json;
import io.pgas.collections.internal.names.Counts;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.StructureTotal;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The structures in a status, with one copy or three. They lie on {@code places}, which are "ranks" or "shards". */
final class StructureRows {
    private StructureRows() {}

    static void appendTable(StringBuilder text, List<StructureTotal> structures, String places) {
        if (structures.isEmpty()) {
            return;
        }
        Tables.append(
                text.append('\n'),
                List.of(
                        "STRUCTURE",
                        "KIND",
                        places.toUpperCase(Locale.ROOT),
                        "MEMORY",
                        "ENTRIES",
                        "HITS",
                        "MISSES",
                        "EVICTED",
                        "EXPIRED"),
                structures.stream().map(StructureRows::row));
        if (!structures.stream().allMatch(StructureTotal::isComplete)) {
            text.append("\n+ leaves out the " + places + " that could not be reached\n");
        }
    }

    static String json(List<StructureTotal> structures, String places) {
        return Json.array(structures.stream().map(each -> json(each, places)).toList());
    }

    private static List<String> row(StructureTotal structure) {
        List<Integer> places = structure.places();
        Counts counts = structure.counts();
        String more = structure.isComplete() ? "" : "+";
        return Stream.concat(
                        Stream.of(
                                Tables.printable(structure.descriptor().name()),
                                structure.descriptor().kind().toString(),
                                places.getFirst() + (places.size() == 1 ? "" : "-" + places.getLast()),
                                Tables.bytes(structure.reservedBytes()) + more),
                        LongStream.of(
                                        counts.entries(),
                                        counts.hits(),
                                        counts.misses(),
                                        counts.evictions(),
                                        counts.expirations())
                                .mapToObj(count -> count + more))
                .toList();
    }

    private static String json(StructureTotal structure, String places) {
        Descriptor descriptor = structure.descriptor();
        Counts counts = structure.counts();
        return "{\"name\": " + quote(descriptor.name())
                + ", \"kind\": " + quote(descriptor.kind().toString())
                + ", \"codecs\": "
                + descriptor.codecIds().stream().map(Json::quote).toList()
                + ", " + quote(places) + ": " + structure.places()
                + ", \"reservedBytes\": " + structure.reservedBytes()
                + ", \"entries\": " + counts.entries()
                + ", \"hits\": " + counts.hits()
                + ", \"misses\": " + counts.misses()
                + ", \"evictions\": " + counts.evictions()
                + ", \"expirations\": " + counts.expirations()
                + ", \"complete\": " + structure.isComplete() + "}";
    }
}
