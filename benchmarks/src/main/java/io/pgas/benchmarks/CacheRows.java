package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.FreshWork;
import io.pgas.benchmarks.contest.ProcessGroup;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.Work;
import io.pgas.benchmarks.report.Sample;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.HitRate;
import io.pgas.benchmarks.workers.HitRate.Cache;
import io.pgas.benchmarks.workers.HitRate.Trace;
import io.pgas.benchmarks.workers.MassExpiry;
import io.pgas.benchmarks.workers.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The rows of maps whose entries expire or are evicted. */
final class CacheRows {
    private static final int KEYS = 1_000_000;
    private static final int CACHED = 10_000;
    private static final int EXPIRING = 10_000_000;
    private static final int DAY_SECONDS = 86_400;
    private static final double MOST_POINTS_BEHIND = 5;
    private static final Duration MOST_FREEING = Duration.ofMinutes(1);
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    private CacheRows() {}

    static List<Row> all(OurDeployments ours) {
        Deployment programs = new Deployment("pgas", List.of(), _ -> {});
        Deployment caffeine = new Deployment("caffeine", List.of(), _ -> {});
        return List.of(
                get(ours),
                hits("cache-zipf", "keys by Zipf's law", Trace.ZIPF, programs, caffeine),
                hits("cache-scans", "the same mixed with scans", Trace.SCANS, programs, caffeine),
                hits("cache-shifts", "popular keys that change", Trace.SHIFTS, programs, caffeine),
                new RowBuilder(MapRows.LARGE + "-expiry", "freeing ten million entries that expire together", Unit.TIME)
                        .add(OURS, programs, new Freeing(1))
                        .add("pgas, three copies", programs, new Freeing(OurDeployments.HOLDERS))
                        .toRow());
    }

    private static Row get(OurDeployments ours) {
        String plain = "pgas, a plain map";
        String afterAccess = "pgas, after access";
        String work = "MapBenchmark.get";
        return new RowBuilder("cache-get", "map get with expiry after a write, a million keys", Unit.TIME)
                .add(OURS, ours.job(Role.PGAS_MAP, 2, Link.MAPPED, KEYS, DAY_SECONDS, 0), work)
                .add(afterAccess, ours.job(Role.PGAS_MAP, 2, Link.MAPPED, KEYS, 0, DAY_SECONDS), work)
                .add(plain, ours.job(Role.PGAS_MAP, 2, Link.MAPPED, KEYS), work)
                .toRow(Target.time(OURS, 1.2, plain), Target.time(afterAccess, 1.2, plain));
    }

    /** The figure is a percentage, and a cost as every row's is. */
    private static Row hits(String name, String keys, Trace trace, Deployment ours, Deployment caffeine) {
        return new RowBuilder(name, "misses of a cache of 10,000 entries: " + keys, Unit.CORE_SHARE)
                .add(OURS, ours, new Misses(Cache.PGAS, trace))
                .add("Caffeine", caffeine, new Misses(Cache.CAFFEINE, trace))
                .toRow();
    }

    /** Fails if ours is too far behind Caffeine. */
    private record Misses(Cache cache, Trace trace) implements Work {
        @Override
        public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
            double misses = misses(group, cache);
            double behind = cache == Cache.CAFFEINE ? 0 : misses - misses(group, Cache.CAFFEINE);
            if (behind > MOST_POINTS_BEHIND) {
                throw new IOException("its hit rate is " + behind + " points below Caffeine's");
            }
            return Sample.of(misses);
        }

        @Override
        public void warm(ProcessGroup group, Duration limit) {}

        private double misses(ProcessGroup group, Cache played) throws IOException, InterruptedException {
            String output = run(group, HitRate.class, List.of(played, trace, CACHED));
            return 100
                    - Double.parseDouble(
                            output.substring(output.lastIndexOf(' ')).strip());
        }
    }

    /** Fails if that takes too long. */
    private record Freeing(int copies) implements Work {
        @Override
        public Sample play(ProcessGroup group, Duration length) throws IOException, InterruptedException {
            List<Object> arguments =
                    new ArrayList<>(List.of(EXPIRING, Files.createTempDirectory(group.directory(), "expiry")));
            arguments.addAll(FreePorts.udp(copies));
            Sample sample = new FreshWork(same -> run(same, MassExpiry.class, arguments), "MiB in (\\d+) ms")
                    .play(group, length);
            if (sample.cost() > MOST_FREEING.toNanos()) {
                throw new IOException("freeing took " + Math.round(sample.cost() / 1e9) + " s");
            }
            return sample;
        }

        @Override
        public void warm(ProcessGroup group, Duration limit) {}
    }

    private static String run(ProcessGroup group, Class<?> main, List<?> arguments)
            throws IOException, InterruptedException {
        return group.run(Jvms.command(group, List.of(), main, arguments), Map.of(), PATIENCE);
    }
}
