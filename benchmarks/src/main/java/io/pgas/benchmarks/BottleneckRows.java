package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.AskedWork;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.FairnessWork;
import io.pgas.benchmarks.contest.NetworkPath;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.contest.SentBytesWork;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;

/** The rows of puts through a link that is slower than their hosts, which show congestion control. */
final class BottleneckRows {
    private static final String PUT = "PutBenchmark.put";
    private static final String OPEN_MPI = "Open MPI over TCP";

    private BottleneckRows() {}

    static List<Row> all(OurDeployments ours) {
        // Two ranks are on the near side, and the one that they write to is on the far side.
        Deployment ranks = ours.job(Role.PGAS_MEMORY, 3, Link.AERON_THROUGH_BOTTLENECK);
        return List.of(
                new RowBuilder("net-bottleneck", "1 MiB put through 1 Gbit/s", Unit.BANDWIDTH)
                        .add(OURS, ranks, PUT)
                        .add(OPEN_MPI, Mpi.OPEN_MPI_TCP.deployment(2, NetworkPath.BOTTLENECK), "put:allocated")
                        .toRow(Target.speed(OURS, 0.9, OPEN_MPI)),
                new RowBuilder("net-bottleneck-sent", "bytes sent there for a byte put", Unit.RATIO)
                        .add(OURS, ranks, new SentBytesWork(AskedWork.named(PUT), NetworkPath.BOTTLENECK))
                        .toRow(Target.ratio(OURS, 1.15)),
                new RowBuilder("net-bottleneck-shared", "the quicker of two flows there, over the slower", Unit.RATIO)
                        .add(OURS, ranks, new FairnessWork(new AskedWork(PUT, 2, 2)))
                        .toRow(Target.ratio(OURS, 2)));
    }
}
