package io.pgas.cli.internal.linktest;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that one rank has learned of the links.
 *
 * @param rows by rank; a rank that could not be heard from, even through another, has none
 */
record Findings(Plan plan, int size, Map<Integer, Row> rows) {
    Link link(int from, int to) {
        Row row = rows.get(from);
        if (row != null) {
            return row.links().get(to);
        }
        return rows.containsKey(to) ? new Link.Dead(from, to) : new Link.Unknown(from, to);
    }

    /** Returns both directions of every pair. */
    Stream<Link> links() {
        return IntStream.range(0, size)
                .boxed()
                .flatMap(from ->
                        IntStream.range(0, size).filter(to -> to != from).mapToObj(to -> link(from, to)));
    }

    List<Link.Live> live() {
        return links().filter(Link.Live.class::isInstance)
                .map(Link.Live.class::cast)
                .toList();
    }

    Map<String, List<Link.Live>> liveByRoute() {
        return live().stream().collect(Collectors.groupingBy(Link::kind, TreeMap::new, Collectors.toList()));
    }

    /** Returns the links with the longest latency, then those others with the least bandwidth. */
    List<Link.Live> slowest() {
        List<Link.Live> live = live();
        return Stream.of(Measure.values())
                .flatMap(measure -> live.stream().sorted(measure.slowestFirst()).limit(plan.retests()))
                .distinct()
                .toList();
    }

    boolean allAlive() {
        return links().allMatch(Link.Live.class::isInstance);
    }

    String host(int rank) {
        Row row = rows.get(rank);
        return row == null ? "" : row.host();
    }

    /** Returns a sentence on the state of the links. */
    String verdict() {
        long total = (long) size * (size - 1);
        long dead = links().filter(Link.Dead.class::isInstance).count();
        return dead == 0 ? "All " + total + " links work" : dead + " of " + total + " links are dead";
    }

    /** Returns a line for each rank that is cut off, and for each other pair that has a dead link. */
    List<String> faults() {
        List<String> faults = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            if (!rows.containsKey(rank)) {
                faults.add("rank " + rank + " is down or cut off");
                continue;
            }
            for (int peer = rank + 1; peer < size; peer++) {
                boolean outward = link(rank, peer) instanceof Link.Dead;
                boolean inward = link(peer, rank) instanceof Link.Dead;
                if (rows.containsKey(peer) && (outward || inward)) {
                    String arrow = (inward ? "<" : "") + "-" + (outward ? ">" : "");
                    faults.add("%d (%s) %s %d (%s) is dead".formatted(rank, host(rank), arrow, peer, host(peer)));
                }
            }
        }
        return faults;
    }

    /** Returns a heading, then the best, median and worst of each measure on each route. */
    List<List<String>> summaryTable() {
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("Route", "Links", "Measure", "Best", "Median", "Worst"));
        liveByRoute().forEach((route, links) -> {
            for (Measure measure : Measure.values()) {
                List<Link.Live> sorted =
                        links.stream().sorted(measure.slowestFirst()).toList();
                table.add(List.of(
                        route,
                        Integer.toString(links.size()),
                        measure.title,
                        measure.format(sorted.getLast().speed()),
                        measure.format(sorted.get(sorted.size() / 2).speed()),
                        measure.format(sorted.getFirst().speed())));
            }
        });
        return table;
    }

    /** Returns a heading, then each of the slowest links with its first and second measurement. */
    List<List<String>> slowestTable() {
        List<List<String>> table = new ArrayList<>();
        table.add(List.of("From", "To", "Route", "Latency", "Retested", "Bandwidth", "Retested"));
        for (Link.Live link : slowest()) {
            List<String> line = new ArrayList<>(List.of(
                    link.from() + " (" + host(link.from()) + ")",
                    link.to() + " (" + host(link.to()) + ")",
                    link.kind()));
            for (Measure measure : Measure.values()) {
                Speed retest = link.retest();
                line.add(measure.format(link.speed()));
                line.add(retest == null ? "-" : measure.format(retest));
            }
            table.add(line);
        }
        return table;
    }
}
