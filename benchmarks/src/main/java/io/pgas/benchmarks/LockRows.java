package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;

/** The rows of an uncontended lock. They use the maps' deployments, with hardly any keys. */
final class LockRows {
    private static final int KEYS = 16;
    private static final String WORK = "LockBenchmark.lockAndUnlock";
    private static final String JEDIS = "Redis, Jedis";
    private static final String JEDIS_WITH_WAIT = "Redis with WAIT 1, Jedis";

    private LockRows() {}

    static List<Row> all(OurDeployments ours) {
        return List.of(
                new RowBuilder("lock", "lock and unlock, mapped", Unit.TIME)
                        .add(OURS, ours.clientAndService(Role.PGAS_MAP, Link.MAPPED, KEYS), WORK)
                        .toRow(),
                new RowBuilder("net-lock", "lock and unlock over Aeron", Unit.TIME)
                        .add(OURS, ours.clientAndService(Role.PGAS_MAP, Link.AERON, KEYS), WORK)
                        .add(JEDIS, RivalDeployments.redis(Role.REDIS_MAP, KEYS), WORK)
                        .toRow(Target.speed(OURS, 1, JEDIS)),
                new RowBuilder("copies-lock", "lock and unlock, three copies", Unit.TIME)
                        .add(OURS, ours.clientAndHolders(Link.AERON, KEYS), WORK)
                        .add(JEDIS_WITH_WAIT, RivalDeployments.redisWithReplicas(Role.REDIS_MAP, KEYS), WORK)
                        .toRow(Target.speed(OURS, 1, JEDIS_WITH_WAIT)));
    }
}
