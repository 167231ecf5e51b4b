package io.pgas.benchmarks;

import io.pgas.PgasConfig.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;

/** The share of a core that a rank takes while nothing happens, with an Aeron connection open to every other rank. */
final class IdleSuite implements Suite {
    private static final int RANKS = 8;
    private static final Duration SETTLING = Duration.ofSeconds(3);
    private static final Duration PERIOD = Duration.ofSeconds(10);

    @Override
    public String name() {
        return "idle";
    }

    @Override
    public String description() {
        return "the processor time of " + RANKS + " idle ranks, connected all-to-all over Aeron";
    }

    @Override
    public List<Figure> run() throws IOException, InterruptedException {
        List<Peer> ranks = new ArrayList<>();
        try {
            String cluster = ServingRank.newClusterName();
            for (int rank = 0; rank < RANKS; rank++) {
                ranks.add(ServingRank.start(cluster, rank, RANKS, Transport.AERON));
            }
            for (Peer rank : ranks) {
                rank.readLine();
            }
            Thread.sleep(SETTLING);
            // The compilers go on working for some seconds, as the idle loop's methods reach their thresholds.
            System.out.printf("idle, while still compiling: %.1f%% of a core%n", busiestPercent(ranks));
            return List.of(new Figure("the busiest idle rank, in percent of a core", busiestPercent(ranks), 2));
        } finally {
            // All at once, since each rank of a job serves until the others have closed.
            for (Peer rank : ranks) {
                rank.release();
            }
            CloseHelper.closeAll(ranks);
        }
    }

    private static double busiestPercent(List<Peer> ranks) throws InterruptedException {
        List<Duration> before = ranks.stream().map(Peer::cpuTime).toList();
        Thread.sleep(PERIOD);
        long most = 0;
        for (int rank = 0; rank < RANKS; rank++) {
            most = Math.max(
                    most, ranks.get(rank).cpuTime().minus(before.get(rank)).toNanos());
        }
        return 100.0 * most / PERIOD.toNanos();
    }
}
