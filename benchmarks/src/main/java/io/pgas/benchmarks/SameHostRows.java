package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.FreshWork;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import io.pgas.benchmarks.workers.StartAndExit;
import java.util.List;

/** The rows whose processes share memory. */
final class SameHostRows {
    /** How much longer attaching may take among a thousand times as many segments, and still count as level. */
    private static final double LEVEL = 1.25;

    private final OurDeployments ours;
    private final Deployment memory;
    private final Deployment raw = RivalDeployments.plainJava(Role.RAW_MEMORY);
    private final Deployment openMpiSm = Mpi.OPEN_MPI_SM.deployment(2);
    private final Deployment openMpiRdma = Mpi.OPEN_MPI_RDMA.deployment(2);
    private final Deployment openMpiPt2pt = Mpi.OPEN_MPI_PT2PT.deployment(2);
    private final Deployment mpich = Mpi.MPICH.deployment(2);

    SameHostRows(OurDeployments ours) {
        this.ours = ours;
        memory = ours.job(Role.PGAS_MEMORY, 2, Link.MAPPED);
    }

    List<Row> all() {
        return List.of(
                withWordTargets(word("fetch-add", "fetch-add on a peer", "fetchAdd")
                        .addWindows(Mpi.OPEN_MPI_RDMA, openMpiRdma, "fetch-add", "allocated", "created", "dynamic")),
                withWordTargets(word("cas", "compare-and-swap on a peer", "compareAndSwap")),
                put(),
                attach(),
                list(),
                crowdedList(),
                coldList(),
                queue(),
                startUp());
    }

    private RowBuilder word(String name, String title, String method) {
        return new RowBuilder(name, title, Unit.TIME)
                .add(OURS, memory, "WordBenchmark." + method)
                .add("raw VarHandle", raw, "RawMemoryBenchmark." + method)
                .addWindows(Mpi.OPEN_MPI_SM, openMpiSm, name, "shared", "allocated")
                .addWindows(Mpi.OPEN_MPI_PT2PT, openMpiPt2pt, name, "created", "dynamic")
                .addWindows(Mpi.MPICH, mpich, name, "shared", "allocated", "created", "dynamic");
    }

    private static Row withWordTargets(RowBuilder builder) {
        return builder.toRow(
                Target.speed(OURS, 2, "MPI's best window", builder.labels("MPI")),
                Target.speed(OURS, 50, "Open MPI's best dynamic window", builder.labels("Open MPI", "dynamic")),
                Target.noAllocation(OURS));
    }

    private Row put() {
        String copy = "MemorySegment copy";
        return new RowBuilder("put", "1 MiB put", Unit.BANDWIDTH)
                .add(OURS, memory, "PutBenchmark.put")
                .add(copy, raw, "RawMemoryBenchmark.copy")
                .addWindows(Mpi.OPEN_MPI_SM, openMpiSm, "put", "shared")
                .addWindows(Mpi.MPICH, mpich, "put", "allocated")
                .toRow(Target.speed(OURS, 0.9, copy));
    }

    /** Of the three, only Open MPI's rdma component makes a peer's access depend on what is attached. */
    private Row attach() {
        String few = "pgas, a thousand live";
        String many = "pgas, a million live";
        String rival = "Open MPI rdma, attach alone";
        String work = "AttachBenchmark.attachAndDetach";
        return new RowBuilder("attach", "attach and detach 16 bytes", Unit.TIME)
                .add(few, ours.job(Role.PGAS_SEGMENTS, 1, Link.MAPPED, 1000), work)
                .add(many, ours.job(Role.PGAS_SEGMENTS, 1, Link.MAPPED, 1_000_000), work)
                .add(rival, openMpiRdma, "attach:dynamic")
                .add("Open MPI pt2pt, attach alone", openMpiPt2pt, "attach:dynamic")
                .add("MPICH, attach alone", mpich, "attach:dynamic")
                .toRow(Target.speed(few, 1, rival), Target.time(many, LEVEL, few));
    }

    /** The shared window's nodes are all there beforehand, so it does a smaller job, and no target names it. */
    private Row list() {
        RowBuilder builder = new RowBuilder("list", "linked list, 2 ranks of 1,000, warmed", Unit.TIME)
                .add(OURS, ours.job(Role.PGAS_LIST, 2, Link.MAPPED), "ListBenchmark.build")
                .addWindows(Mpi.OPEN_MPI_PT2PT, openMpiPt2pt, "list", "dynamic")
                .addWindows(Mpi.MPICH, mpich, "list", "dynamic")
                .add("Open MPI sm, nodes made beforehand", openMpiSm, "list:shared");
        return builder.toRow(Target.speed(OURS, 10, "MPI's best dynamic window", builder.labels("dynamic")));
    }

    /** MPICH never yields its core, so with more ranks than cores each remote operation takes it a time slice. */
    private Row crowdedList() {
        return new RowBuilder("list-8", "linked list, 8 ranks of 1,000, warmed", Unit.TIME)
                .add(OURS, ours.job(Role.PGAS_LIST, 8, Link.MAPPED), "ListBenchmark.build")
                .addWindows(Mpi.OPEN_MPI_PT2PT, Mpi.OPEN_MPI_PT2PT.deployment(8), "list", "dynamic")
                .toRow();
    }

    private static Row coldList() {
        String timed = "appended 2000 nodes in ([0-9.]+) ms";
        RowBuilder builder = new RowBuilder("list-cold", "linked list, 2 ranks of 1,000, cold", Unit.TIME)
                .add(
                        OURS,
                        OurDeployments.launcher(),
                        new FreshWork(OurDeployments.launched(2, "linked-list", "--elements", "1000"), timed));
        for (Mpi mpi : List.of(Mpi.OPEN_MPI_PT2PT, Mpi.MPICH)) {
            builder.add(
                    mpi.label() + ", dynamic window", mpi.launcher(), new FreshWork(mpi.launched(2, "list"), timed));
        }
        return builder.toRow();
    }

    private Row queue() {
        String work = "QueueBenchmark.offerAndPoll";
        return new RowBuilder("queue", "queue offer and poll", Unit.TIME)
                .add(OURS, ours.job(Role.PGAS_QUEUE, 2, Link.MAPPED), work)
                .add("Redis", RivalDeployments.redis(Role.REDIS_QUEUE), work)
                .add("ConcurrentLinkedQueue", RivalDeployments.plainJava(Role.JDK_QUEUE), work)
                .toRow(Target.speed(OURS, 200, "Redis"));
    }

    private static Row startUp() {
        String met = "all ranks met";
        FreshWork.Job job =
                OurDeployments.launched(4, "-cp", Checkout.CLASSES.toString(), StartAndExit.class.getName());
        return new RowBuilder("start-up", "4 ranks start and exit", Unit.TIME)
                .add(OURS, OurDeployments.launcher(), new FreshWork(job, met))
                .add("Open MPI", Mpi.OPEN_MPI_SM.launcher(), new FreshWork(Mpi.OPEN_MPI_SM.launched(4, "meet"), met))
                .add("MPICH", Mpi.MPICH.launcher(), new FreshWork(Mpi.MPICH.launched(4, "meet"), met))
                .toRow(Target.time(OURS, 1.6, "Open MPI"));
    }
}
