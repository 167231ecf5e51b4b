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

/** The rows of a map on three servers, where a write returns only when a second one has it. */
final class ReplicatedRows {
    private static final int KEYS = 100_000;
    private static final String HAZELCAST = "Hazelcast, one backup";
    private static final String JEDIS = "Redis with WAIT 1, Jedis";
    private static final String BARE_REDIS = "Redis with WAIT 1, bare spinning client";

    private final OurDeployments ours;
    private final Deployment map;
    private final Deployment hazelcast = RivalDeployments.hazelcastWithBackup(KEYS);
    private final Deployment redis = RivalDeployments.redisWithReplicas(Role.REDIS_MAP, KEYS);
    private final Deployment bareRedis = RivalDeployments.redisWithReplicas(Role.BARE_REDIS_MAP, KEYS);

    ReplicatedRows(OurDeployments ours) {
        this.ours = ours;
        map = ours.clientAndHolders(Link.AERON, KEYS);
    }

    List<Row> all() {
        return List.of(put(), pipelinedPut(), manyCallers(), idle(), secret(), mappedGet());
    }

    private Row put() {
        RowBuilder builder = stores("copies-put", "map put, three copies", Unit.TIME, "MapBenchmark.put")
                .add(BARE_REDIS, bareRedis, "MapBenchmark.put");
        return builder.toRow(
                Target.speed(OURS, 1.1, "Redis", builder.labels("Redis")), Target.speed(OURS, 1.6, HAZELCAST));
    }

    private Row pipelinedPut() {
        String work = "MapBenchmark.pipelinedPut";
        RowBuilder builder = stores("copies-put-pipelined", "pipelined map put, three copies", Unit.RATE, work)
                .add(BARE_REDIS, bareRedis, work);
        return builder.toRow(Target.speed(OURS, 1, "Redis", builder.labels("Redis")));
    }

    /** Leaves out the client that spins, since its threads would outnumber the cores. */
    private Row manyCallers() {
        return stores("copies-put-16", "map put by 16 threads at once, three copies", Unit.TIME, "CallersBenchmark.put")
                .toRow();
    }

    private Row idle() {
        return new RowBuilder("copies-idle", "the busiest idle holder, of a core", Unit.CORE_SHARE)
                .add(OURS, map, new IdleWork())
                .toRow(Target.coreShare(OURS, 3));
    }

    private Row secret() {
        Work work = AskedWork.named("MapBenchmark.put");
        return new RowBuilder("copies-secret", "map put with a secret, three copies", Unit.TIME)
                .add(OURS, map, work)
                .add("pgas with a secret", ours.clientAndHolders(Link.AERON_WITH_SECRET, KEYS), new LateWork(work))
                .toRow();
    }

    private Row mappedGet() {
        String direct = "pgas, one copy";
        return new RowBuilder("copies-get", "map get on a holder's host, three copies", Unit.TIME)
                .add(OURS, ours.clientAndHolders(Link.MAPPED, KEYS), "MapBenchmark.get")
                .add(direct, ours.job(Role.PGAS_MAP, 2, Link.MAPPED, KEYS), "MapBenchmark.get")
                .toRow(Target.time(OURS, 1.25, direct));
    }

    private RowBuilder stores(String name, String title, Unit unit, String work) {
        return new RowBuilder(name, title, unit)
                .add(OURS, map, work)
                .add(HAZELCAST, hazelcast, work)
                .add(JEDIS, redis, work);
    }
}
