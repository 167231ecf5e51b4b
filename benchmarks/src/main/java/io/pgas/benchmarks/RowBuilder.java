package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.AskedWork;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.Row.Entrant;
import io.pgas.benchmarks.contest.Work;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A row under construction. */
final class RowBuilder {
    /** The label of the first entrant of most rows. */
    static final String OURS = "pgas";

    private final String name;
    private final String title;
    private final Unit unit;
    private final List<Entrant> entrants = new ArrayList<>();

    RowBuilder(String name, String title, Unit unit) {
        this.name = name;
        this.title = title;
        this.unit = unit;
    }

    RowBuilder add(String label, Deployment deployment, Work work) {
        entrants.add(new Entrant(label, deployment, work));
        return this;
    }

    /** Adds a JMH benchmark, or a piece of the MPI program. */
    RowBuilder add(String label, Deployment deployment, String work) {
        return add(label, deployment, AskedWork.named(work));
    }

    /** Adds a piece of the MPI program once for each kind of window. */
    RowBuilder addWindows(Mpi mpi, Deployment deployment, String work, String... windows) {
        for (String window : windows) {
            add(mpi.label() + ", " + window + " window", deployment, work + ":" + window);
        }
        return this;
    }

    /** Returns the labels so far that contain all the given words. */
    List<String> labels(String... words) {
        return entrants.stream()
                .map(Entrant::label)
                .filter(label -> Stream.of(words).allMatch(label::contains))
                .toList();
    }

    Row toRow(Target... targets) {
        return new Row(name, title, unit, List.copyOf(entrants), List.of(targets));
    }
}
