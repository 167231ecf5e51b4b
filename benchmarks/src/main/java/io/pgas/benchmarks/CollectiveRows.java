package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;
import java.util.stream.Stream;

/** The rows of collectives between two ranks, in shared memory and over the network. */
final class CollectiveRows {
    private static final String OPEN_MPI = "Open MPI";

    private record Collective(String name, String title, String method, boolean isLong) {
        String ourWork() {
            return "CollectiveBenchmark." + method;
        }

        String mpiWork() {
            return name + ":collective";
        }
    }

    private static final List<Collective> COLLECTIVES = List.of(
            new Collective("barrier", "barrier", "barrier", false),
            new Collective("all-reduce-one", "allReduce of one double", "allReduceOne", false),
            new Collective("all-reduce", "allReduce of a million doubles", "allReduce", true),
            new Collective("broadcast", "broadcast of a million doubles", "broadcast", true),
            new Collective("all-to-all", "allToAll of 1 MiB a peer", "allToAll", true));

    private final Deployment mapped;
    private final Deployment aeron;
    private final Deployment openMpi = Mpi.OPEN_MPI_SM.deployment(2);
    private final Deployment mpich = Mpi.MPICH.deployment(2);
    private final Deployment openMpiTcp = Mpi.OPEN_MPI_TCP.deployment(2);

    CollectiveRows(OurDeployments ours) {
        mapped = ours.job(Role.PGAS_COLLECTIVES, 2, Link.MAPPED);
        aeron = ours.job(Role.PGAS_COLLECTIVES, 2, Link.AERON);
    }

    List<Row> all() {
        return Stream.concat(
                        COLLECTIVES.stream().map(this::sameHost),
                        COLLECTIVES.stream().map(this::network))
                .toList();
    }

    private Row sameHost(Collective call) {
        return new RowBuilder(call.name, call.title, Unit.TIME)
                .add(OURS, mapped, call.ourWork())
                .add(OPEN_MPI, openMpi, call.mpiWork())
                .add("MPICH", mpich, call.mpiWork())
                .toRow(Target.speed(OURS, call.isLong ? 1 : 1.5, OPEN_MPI));
    }

    private Row network(Collective call) {
        return new RowBuilder("net-" + call.name, call.title + " over Aeron", Unit.TIME)
                .add(OURS, aeron, call.ourWork())
                .add(OPEN_MPI, openMpiTcp, call.mpiWork())
                .toRow(Target.speed(OURS, call.isLong ? 0.4 : 0.7, OPEN_MPI));
    }
}
