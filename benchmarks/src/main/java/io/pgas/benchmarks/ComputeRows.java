package io.pgas.benchmarks;

import static io.pgas.benchmarks.RowBuilder.OURS;

import io.pgas.benchmarks.OurDeployments.Link;
import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.FreshWork;
import io.pgas.benchmarks.contest.Row;
import io.pgas.benchmarks.report.Target;
import io.pgas.benchmarks.report.Unit;
import io.pgas.benchmarks.workers.Role;
import java.util.List;

/** The rows that compute where the data lies: views, distributed arrays and remote functions. */
final class ComputeRows {
    private static final String JACOBI_SIZE = "4000";
    private static final String JACOBI_STEPS = "200";

    private final OurDeployments ours;
    private final Deployment views;
    private final Deployment mappedFunctions;
    private final Deployment aeronFunctions;
    private final Deployment aeronMemory;

    ComputeRows(OurDeployments ours) {
        this.ours = ours;
        views = ours.job(Role.PGAS_VIEWS, 2, Link.MAPPED);
        mappedFunctions = ours.job(Role.PGAS_FUNCTIONS, 2, Link.MAPPED);
        aeronFunctions = ours.job(Role.PGAS_FUNCTIONS, 2, Link.AERON);
        aeronMemory = ours.job(Role.PGAS_MEMORY, 2, Link.AERON);
    }

    List<Row> all() {
        return List.of(fetchAdd(), sweep(), jacobi(), randomAccess(), send(), call());
    }

    private Row fetchAdd() {
        String raw = "raw VarHandle";
        return new RowBuilder("view-fetch-add", "fetch-add through a view of a peer", Unit.TIME)
                .add(OURS, views, "ViewBenchmark.fetchAdd")
                .add(raw, RivalDeployments.plainJava(Role.RAW_MEMORY), "RawMemoryBenchmark.fetchAdd")
                .toRow(Target.time(OURS, 1.2, raw));
    }

    private Row sweep() {
        String array = "Java array";
        return new RowBuilder("view-sweep", "sum of a local part of 1 MiB", Unit.TIME)
                .add(OURS, views, "ViewBenchmark.sweepLocalPart")
                .add(array, views, "ViewBenchmark.sweepJavaArray")
                .toRow(Target.time(OURS, 1.1, array));
    }

    /** Each round is a new job, which times the later half of its steps. */
    private static Row jacobi() {
        String timed = "steps of .* in ([0-9.]+) ms";
        String rival = "C on Open MPI";
        FreshWork.Job sample = OurDeployments.launched(2, "jacobi", "--size", JACOBI_SIZE, "--steps", JACOBI_STEPS);
        FreshWork.Job inC = Mpi.OPEN_MPI_SM.launched(2, "jacobi", JACOBI_SIZE, JACOBI_STEPS);
        return new RowBuilder("jacobi", "jacobi, 100 steps of " + JACOBI_SIZE + "², warmed", Unit.TIME)
                .add(OURS, OurDeployments.launcher(), new FreshWork(sample, timed))
                .add(rival, Mpi.OPEN_MPI_SM.launcher(), new FreshWork(inC, timed))
                .toRow(Target.speed(OURS, 0.9, rival));
    }

    private Row randomAccess() {
        String words = "pgas, a word operation each";
        Deployment table = ours.job(Role.PGAS_TABLE, 2, Link.MAPPED);
        return new RowBuilder("gups", "random updates of 128 MiB", Unit.RATE)
                .add(OURS, table, "RandomAccessBenchmark.byList")
                .add(words, table, "RandomAccessBenchmark.oneByOne")
                .toRow(Target.speed(OURS, 3, words));
    }

    private Row send() {
        String adds = "pipelined fetch-add";
        return new RowBuilder("function-send", "function without a reply over Aeron", Unit.RATE)
                .add(OURS, aeronFunctions, "FunctionBenchmark.send")
                .add("pgas, mapped", mappedFunctions, "FunctionBenchmark.send")
                .add(adds, aeronMemory, "WordBenchmark.pipelinedFetchAdd")
                .toRow(Target.speed(OURS, 0.5, adds));
    }

    private Row call() {
        return new RowBuilder("function-call", "function's round trip over Aeron", Unit.TIME)
                .add(OURS, aeronFunctions, "FunctionBenchmark.roundTrip")
                .add("pgas, mapped", mappedFunctions, "FunctionBenchmark.roundTrip")
                .add("fetch-add", aeronMemory, "WordBenchmark.fetchAdd")
                .toRow();
    }
}
