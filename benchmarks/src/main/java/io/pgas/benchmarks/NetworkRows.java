package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.AskedWork;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.IdleWork;
import io.pgas.benchmarks.contest.LateWork;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.Work;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;

/** The rows whose processes are on two hosts. */
final class NetworkRows {
    private static final int KEYS = 100_000;
    private static final String BARE = "bare Aeron";
    private static final String SEALED = "pgas with a secret";

    // Bare Aeron is quickest with terms that stay in the cache for short messages.
    private static final int SMALL_TERM = 64 << 10;
    private static final int BULK_TERM = 1 << 20;

    /** A round of the usual length would hold only a few dozen calls after 5 ms of quiet each. */
    private static final int QUIET_STRETCH = 3;

    private final OurDeployments ours;
    private final Deployment memory;
    private final Deployment sealedMemory;
    private final Deployment map;
    private final Deployment bare = RivalDeployments.bareAeron(SMALL_TERM);
    private final Deployment openMpi = Mpi.OPEN_MPI_TCP.deployment(2);
    private final Deployment mpich = Mpi.MPICH_TCP.deployment(2);
    private final Deployment hazelcast = RivalDeployments.hazelcast(KEYS);
    private final Deployment redis = RivalDeployments.redis(Role.REDIS_MAP, KEYS);
    private final Deployment bareRedis = RivalDeployments.redis(Role.BARE_REDIS_MAP, KEYS);

    NetworkRows(OurDeployments ours) {
        this.ours = ours;
        memory = ours.job(Role.PGAS_MEMORY, 2, Link.AERON);
        sealedMemory = ours.job(Role.PGAS_MEMORY, 2, Link.AERON_WITH_SECRET);
        map = ours.clientAndService(Role.PGAS_MAP, Link.AERON, KEYS);
    }

    List<Row> all() {
        return List.of(
                roundTrip(),
                secret(),
                afterQuiet(),
                pipelined(),
                threads(),
                put(),
                get(),
                idle(),
                map("net-map-get", "map get over Aeron", "get", Unit.TIME, 4, 1.3),
                map("net-map-put", "map put over Aeron", "put", Unit.TIME, 4, 1.3),
                map("net-map-get-pipelined", "pipelined map get over Aeron", "pipelinedGet", Unit.RATE, 10, 2),
                map("net-map-put-pipelined", "pipelined map put over Aeron", "pipelinedPut", Unit.RATE, 10, 2));
    }

    private Row roundTrip() {
        RowBuilder builder = new RowBuilder("net-fetch-add", "fetch-add round trip over Aeron", Unit.TIME);
        addAeron(builder, AskedWork.named("WordBenchmark.fetchAdd"), AskedWork.named("BareAeronBenchmark.roundTrip"))
                .add("raw UDP", RivalDeployments.rawUdp(), "RawUdpBenchmark.roundTrip");
        return addMpi(builder, "fetch-add")
                .toRow(
                        Target.time(OURS, 1.15, BARE),
                        Target.time(OURS, 1, "MPICH", builder.labels("MPICH")),
                        Target.time(OURS, 0.6, "Open MPI", builder.labels("Open MPI")));
    }

    private Row secret() {
        Work work = AskedWork.named("WordBenchmark.fetchAdd");
        return new RowBuilder("net-secret", "the round trip with a secret", Unit.TIME)
                .add(OURS, memory, work)
                .add(SEALED, sealedMemory, new LateWork(work))
                .toRow(Target.time(SEALED, 1.25, OURS));
    }

    private Row afterQuiet() {
        return addAeron(
                        new RowBuilder("net-quiet", "the round trip after 5 ms of quiet", Unit.TIME),
                        new AskedWork("AfterQuietBenchmark.pgas", 1, QUIET_STRETCH),
                        new AskedWork("AfterQuietBenchmark.bareAeron", 1, QUIET_STRETCH))
                .toRow(Target.time(OURS, 1.5, BARE));
    }

    private Row pipelined() {
        RowBuilder builder = addAeron(
                new RowBuilder("net-pipelined", "pipelined fetch-add over Aeron", Unit.RATE),
                AskedWork.named("WordBenchmark.pipelinedFetchAdd"),
                AskedWork.named("BareAeronBenchmark.pipelined"));
        return addMpi(builder, "pipelined").toRow(Target.speed(OURS, 25, "the best MPI", builder.labels("MPI")));
    }

    private Row threads() {
        return new RowBuilder("net-threads", "blocking fetch-adds by many threads", Unit.RATE)
                .add("pgas, one thread", memory, "ThreadsBenchmark.one")
                .add("pgas, 8 platform threads", memory, "ThreadsBenchmark.eight")
                .add("pgas, 8 virtual threads", memory, "ThreadsBenchmark.eightVirtual")
                .add("pgas, 1,024 platform threads", memory, "ThreadsBenchmark.many")
                .add("pgas, 1,024 virtual threads", memory, "ThreadsBenchmark.manyVirtual")
                .toRow();
    }

    private Row put() {
        RowBuilder builder = new RowBuilder("net-put", "1 MiB put over Aeron", Unit.BANDWIDTH)
                .add(OURS, memory, "PutBenchmark.put")
                .add(SEALED, sealedMemory, "PutBenchmark.put")
                .add(BARE, RivalDeployments.bareAeron(BULK_TERM), "BareAeronBenchmark.put");
        return addMpi(builder, "put").toRow(Target.speed(OURS, 0.6, "Open MPI", builder.labels("Open MPI")));
    }

    private Row get() {
        RowBuilder builder = new RowBuilder("net-get", "1 MiB get over Aeron", Unit.BANDWIDTH)
                .add(OURS, memory, "GetBenchmark.get")
                .add(SEALED, sealedMemory, "GetBenchmark.get")
                .add("Open MPI's put", openMpi, "put:allocated");
        return builder.toRow(Target.speed(OURS, 0.45, "Open MPI's put"));
    }

    private Row idle() {
        String label = "pgas, 8 ranks all-to-all";
        return new RowBuilder("idle", "the busiest idle rank, of a core", Unit.CORE_SHARE)
                .add(label, ours.job(Role.PGAS_MEMORY, 8, Link.AERON), new IdleWork())
                .toRow(Target.coreShare(label, 2));
    }

    private Row map(String name, String title, String method, Unit unit, double overHazelcast, double overRedis) {
        String work = "MapBenchmark." + method;
        RowBuilder builder = new RowBuilder(name, title, unit)
                .add(OURS, map, work)
                .add("Hazelcast", hazelcast, work)
                .add("Redis, Jedis", redis, work)
                .add("Redis, bare spinning client", bareRedis, work);
        return builder.toRow(
                Target.speed(OURS, overHazelcast, "Hazelcast"),
                Target.speed(OURS, overRedis, "Redis", builder.labels("Redis")));
    }

    private RowBuilder addAeron(RowBuilder builder, AskedWork ourWork, AskedWork bareWork) {
        return builder.add(OURS, memory, ourWork).add(BARE, bare, bareWork);
    }

    /** Open MPI's pt2pt component treats every kind of window alike. */
    private RowBuilder addMpi(RowBuilder builder, String work) {
        return builder.addWindows(Mpi.MPICH_TCP, mpich, work, "allocated", "created", "dynamic")
                .addWindows(Mpi.OPEN_MPI_TCP, openMpi, work, "allocated");
    }
}
