package io.pgas.cli.internal.service;

import static io.pgas.cli.internal.json.Json.array;
import static io.pgas.cli.internal.json.Json.quote;

import io.pgas.cli.internal.json.Json;
import io.pgas.collections.internal.names.Overview;
import io.pgas.internal.ordered.HolderReport;
import io.pgas.internal.ordered.HolderReport.Holder;
import io.pgas.internal.ordered.Survey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a client sees of a replicated service, for people and, in the form that docs/monitoring.md gives, for programs. */
record ReplicatedStatus(String cluster, Overview overview, Survey survey, IntFunction<String> addresses) {
    String table() {
        StringBuilder text = new StringBuilder("service " + cluster + ": "
                + survey.reports().size() + " of " + survey.ranks().size() + " holders up, three copies, "
                + (overview.problems().isEmpty() ? "ready" : "not ready") + "\n\n");
        Tables.append(
                text,
                List.of(
                        "RANK", "STATE", "ADDRESS", "VOTE", "LEADS", "COPIES", "AWAITED", "LAG", "MEMORY", "LIMIT",
                        "FULL"),
                survey.ranks().stream().map(this::row));
        StructureRows.appendTable(text, overview.structures(), "shards");
        appendAwaited(text);
        Tables.appendProblems(text, overview.problems());
        return text.toString();
    }

    String json() {
        return "{\n  \"cluster\": " + quote(cluster)
                + ",\n  \"size\": " + survey.founders()
                + ",\n  \"copies\": " + Survey.COPIES
                + ",\n  \"ready\": " + overview.problems().isEmpty()
                + ",\n  \"available\": " + overview.isComplete()
                + ",\n  \"problems\": "
                + array(overview.problems().stream().map(Json::quote).toList())
                + ",\n  \"ranks\": "
                + array(survey.ranks().stream().map(this::rankJson).toList())
                + ",\n  \"shards\": "
                + array(IntStream.range(0, survey.shards().size())
                        .mapToObj(this::shardJson)
                        .toList())
                + ",\n  \"structures\": "
                + StructureRows.json(overview.structures(), "shards")
                + "\n}\n";
    }

    /** Shards that have and await the same holders share a row, since one holder's absence can affect them all. */
    private void appendAwaited(StringBuilder text) {
        Map<List<String>, List<Integer>> alike = new LinkedHashMap<>();
        for (int shard = 0; shard < survey.shards().size(); shard++) {
            if (!survey.awaited(shard).isEmpty()) {
                List<String> holders = List.of(list(survey.inSync(shard)), list(survey.awaited(shard)));
                alike.computeIfAbsent(holders, _ -> new ArrayList<>()).add(shard);
            }
        }
        if (!alike.isEmpty()) {
            Tables.append(
                    text.append('\n'),
                    List.of("IN SYNC ON", "AWAITED ON", "SHARDS"),
                    alike.entrySet().stream()
                            .map(row -> List.of(
                                    row.getKey().getFirst(), row.getKey().getLast(), list(row.getValue()))));
        }
    }

    private List<String> row(int rank) {
        HolderReport report = survey.reports().get(rank);
        return Stream.of(
                        rank,
                        state(rank),
                        addresses.apply(rank).isEmpty() ? "-" : addresses.apply(rank),
                        votes(rank) ? "yes" : "no",
                        count(shard -> primary(shard) == rank),
                        count(shard -> survey.inSync(shard).contains(rank)),
                        count(shard -> survey.awaited(shard).contains(rank)),
                        report == null ? "-" : lag(rank),
                        report == null ? "-" : Tables.bytes(report.reservedBytes()),
                        report == null ? "-" : Tables.bytes(report.limitBytes()),
                        report == null ? "-" : Tables.percent(report.reservedBytes(), report.limitBytes()))
                .map(String::valueOf)
                .toList();
    }

    private String rankJson(int rank) {
        HolderReport report = survey.reports().get(rank);
        return "{\"rank\": " + rank
                + ", \"state\": " + quote(state(rank))
                + ", \"address\": " + Json.quoteIfAny(addresses.apply(rank))
                + ", \"votes\": " + votes(rank)
                + ", \"lag\": " + (report == null ? "null" : lag(rank))
                + ", \"reservedBytes\": " + (report == null ? "null" : report.reservedBytes())
                + ", \"limitBytes\": " + (report == null ? "null" : report.limitBytes()) + "}";
    }

    private String shardJson(int shard) {
        return "{\"shard\": " + shard + ", \"primary\": " + primary(shard) + ", \"inSync\": " + survey.inSync(shard)
                + ", \"awaited\": " + survey.awaited(shard) + "}";
    }

    private String state(int rank) {
        if (!survey.reports().containsKey(rank)) {
            return "down";
        }
        return agreed(rank).anyMatch(Holder::isDraining) ? "draining" : "up";
    }

    private boolean votes(int rank) {
        return agreed(rank).anyMatch(Holder::votes);
    }

    private Stream<Holder> agreed(int rank) {
        return survey.holders().stream().filter(holder -> holder.rank() == rank);
    }

    private int primary(int shard) {
        return survey.shards().get(shard).members().getFirst().rank();
    }

    private long lag(int rank) {
        return IntStream.range(0, survey.shards().size())
                .mapToLong(shard -> survey.lag(rank, shard))
                .sum();
    }

    private long count(IntPredicate shards) {
        return IntStream.range(0, survey.shards().size()).filter(shards).count();
    }

    private static String list(List<Integer> numbers) {
        return numbers.isEmpty()
                ? "none"
                : String.join(
                        ",", numbers.stream().sorted().map(String::valueOf).toList());
    }
}
