package io.pgas.cli.internal.service;

import io.pgas.PgasMetrics;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.ClusterUsage.Holder;
import io.pgas.collections.ClusterUsage.Structure;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A holder's metrics in Prometheus's text format, under the names that Micrometer gives to the same meters. */
final class PrometheusText {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final StringBuilder text = new StringBuilder();

    private PrometheusText() {}

    static String of(PgasMetrics own, ClusterUsage cluster) {
        PrometheusText out = new PrometheusText();
        out.addOwn(own);
        out.addHolders(cluster);
        // A partial count would look like a reset, and the next whole one like a burst.
        out.addStructures(
                cluster.structures().stream().filter(Structure::isComplete).toList());
        return out.text.toString();
    }

    private void addOwn(PgasMetrics own) {
        add("requests_sent_total", "Requests that this rank has sent.", own.getRequestsSent());
        add("requests_served_total", "Requests that this rank has served.", own.getRequestsServed());
        add("requests_failed_total", "Requests that met an unavailable rank.", own.getRequestsFailed());
        add("retries_total", "Times that a late peer was asked again.", own.getRetries());
        add("connections_opened_total", "Connections opened to ranks.", own.getConnectionsOpened());
        add("frames_refused_total", "Frames that were malformed or not authentic.", own.getFramesRefused());
        add("callers", "Members that are connected to this rank.", own.getCallers());
        add("ranks_up", "Ranks that this one believes up.", own.getRanksUp());
        add("ranks_down", "Ranks that this one believes down.", own.getRanksDown());
        add("heap_reserved_bytes", "Memory that this rank's heap and copies take.", own.getHeapReservedBytes());
        add("heap_limit_bytes", "Memory that this rank's heap may take.", own.getHeapLimitBytes());
    }

    private void addHolders(ClusterUsage cluster) {
        add("cluster_ready", "1 if every holder is up and every copy in sync.", cluster.isReady() ? 1 : 0);
        add("cluster_available", "1 if this rank can reach all the data.", cluster.isAvailable() ? 1 : 0);
        TreeMap<Integer, Long> up = new TreeMap<>();
        cluster.holders().forEach(holder -> up.put(holder.rank(), 1L));
        cluster.missingRanks().forEach(rank -> up.put(rank, 0L));
        add(
                "holder_up",
                "1 if the holder is up.",
                List.copyOf(up.entrySet()),
                each -> holder(each.getKey()),
                each -> each.getValue());
        Function<Holder, String> labels = each -> holder(each.rank());
        add(
                "holder_reserved_bytes",
                "Memory that the holder has taken.",
                cluster.holders(),
                labels,
                Holder::reservedBytes);
        add("holder_limit_bytes", "Memory that the holder may take.", cluster.holders(), labels, Holder::limitBytes);
    }

    private void addStructures(List<Structure> all) {
        Function<Structure, String> labels = it -> "{kind=" + quote(it.kind()) + ",name=" + quote(it.name()) + "}";
        add("structure_reserved_bytes", "Memory that one copy takes.", all, labels, Structure::reservedBytes);
        add("structure_entries", "Entries, elements, jobs or messages.", all, labels, Structure::entries);
        add("structure_hits_total", "Reads that found their key.", all, labels, Structure::hits);
        add("structure_misses_total", "Reads that did not find their key.", all, labels, Structure::misses);
        add("structure_evictions_total", "Entries removed to make room.", all, labels, Structure::evictions);
        add("structure_expirations_total", "Entries whose time was up.", all, labels, Structure::expirations);
    }

    private void add(String name, String help, long value) {
        add(name, help, List.of(value), _ -> "", Long::longValue);
    }

    private <T> void add(
            String name, String help, List<T> subjects, Function<T, String> labels, ToLongFunction<T> value) {
        String family = "pgas_" + name;
        text.append("# HELP " + family + " " + help + "\n");
        text.append("# TYPE " + family + (name.endsWith("_total") ? " counter\n" : " gauge\n"));
        subjects.forEach(each -> text.append(family + labels.apply(each) + " " + value.applyAsLong(each) + "\n"));
    }

    private static String holder(int rank) {
        return "{holder=\"" + rank + "\"}";
    }

    /** The format escapes three characters. UTF-8 has no unpaired surrogates, so those are spelled out, which keeps such names apart. */
    private static String quote(String label) {
        StringBuilder quoted = new StringBuilder("\"");
        label.codePoints().forEach(point -> {
            if (point == '"' || point == '\\' || point == '\n') {
                quoted.append('\\').append(point == '\n' ? 'n' : (char) point);
            } else if (Character.getType(point) == Character.SURROGATE) {
                quoted.append("\uFFFD").append(Integer.toHexString(point));
            } else {
                quoted.appendCodePoint(point);
            }
        });
        return quoted.append('"').toString();
    }
}
