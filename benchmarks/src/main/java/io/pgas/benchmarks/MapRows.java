package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.AskedWork;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.StoredBytesWork;
import io.pgas.benchmarks.contest.Work;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;

/** The rows of a map that two processes share in memory, beside Chronicle Map. */
final class MapRows {
    /** How the names of the rows with ten million keys begin. They take 3 GiB, and run only when named. */
    static final String LARGE = "map-10m";

    private static final String CHRONICLE = "Chronicle Map";

    private final int keys;
    private final Deployment map;
    private final Deployment chronicle;

    private MapRows(OurDeployments ours, int keys) {
        this.keys = keys;
        this.map = ours.job(Role.PGAS_MAP, 2, Link.MAPPED, keys);
        this.chronicle = RivalDeployments.chronicleMap(keys);
    }

    static List<Row> all(OurDeployments ours) {
        MapRows usual = new MapRows(ours, 1_000_000);
        MapRows large = new MapRows(ours, 10_000_000);
        return List.of(
                usual.memory("map-memory", "map memory per entry, a million keys"),
                usual.call("map-get", "map get, a million keys", "get", 1).toRow(faster(1.2)),
                usual.call("map-get-into", "map get into a buffer", "getInto", 1)
                        .toRow(faster(1.4)),
                usual.call("map-miss", "map get of an absent key", "miss", 1).toRow(faster(1)),
                usual.call("map-skewed", "map get, skewed keys", "skewedGet", 1).toRow(),
                usual.call("map-put", "map put, a million keys", "put", 1).toRow(faster(1.2)),
                usual.call("map-two", "map get or put, two processes at once", "getOrPut", 2)
                        .toRow(faster(1.2)),
                usual.batch("map-get-all", "map getAll, keys a second", "getAll")
                        .toRow(faster(2)),
                usual.batch("map-put-all", "map putAll, keys a second", "putAll")
                        .toRow(faster(2)),
                large.memory(LARGE + "-memory", "map memory per entry, ten million keys"),
                large.call(LARGE + "-get", "map get, ten million keys", "get", 1)
                        .toRow(),
                large.call(LARGE + "-put", "map put, ten million keys", "put", 1)
                        .toRow());
    }

    private static Target faster(double times) {
        return Target.speed(OURS, times, CHRONICLE);
    }

    private Row memory(String name, String title) {
        return both(name, title, Unit.BYTES, new StoredBytesWork(keys)).toRow();
    }

    private RowBuilder call(String name, String title, String method, int callers) {
        return both(name, title, Unit.TIME, new AskedWork("MapBenchmark." + method, callers, 1));
    }

    private RowBuilder batch(String name, String title, String method) {
        return both(name, title, Unit.RATE, AskedWork.named("MapBenchmark." + method));
    }

    private RowBuilder both(String name, String title, Unit unit, Work work) {
        return new RowBuilder(name, title, unit).add(OURS, map, work).add(CHRONICLE, chronicle, work);
    }
}
