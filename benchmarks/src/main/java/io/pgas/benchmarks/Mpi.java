package io.pgas.benchmarks;

import io.pgas.benchmarks.contest.Deployment;
import io.pgas.benchmarks.contest.Deployment.Need;
import io.pgas.benchmarks.contest.FreshWork.Job;
import io.pgas.benchmarks.contest.Hosts;
import io.pgas.benchmarks.contest.NetworkPath;
import io.pgas.benchmarks.contest.ProcessGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways to run our MPI program: each implementation, and each of Open MPI's components for windows. */
enum Mpi {
    OPEN_MPI_SM("openmpi", "Open MPI sm", "--mca btl vader,self --mca osc sm"),
    /** In Open MPI 4.1 its compare-and-swap crashes on one host, so it plays no row that needs one. */
    OPEN_MPI_RDMA("openmpi", "Open MPI rdma", "--mca btl vader,self --mca osc rdma"),
    OPEN_MPI_PT2PT("openmpi", "Open MPI pt2pt", "--mca btl vader,self --mca osc pt2pt"),
    OPEN_MPI_TCP("openmpi", "Open MPI over TCP", "--mca btl tcp,self --mca osc pt2pt"),
    MPICH("mpich", "MPICH", "-genv UCX_TLS sm,self"),
    MPICH_TCP("mpich", "MPICH over TCP", "-genv UCX_TLS tcp,self -genv MPIR_CVAR_NOLOCAL 1");

    private static final String OPEN_MPI_OPTIONS =
            "--oversubscribe --mca pml ob1 --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo";
    private static final String MPICH_OPTIONS = "-launcher fork -hosts 127.0.0.1 -iface lo -genv UCX_NET_DEVICES lo";

    private final String implementation;
    private final String label;
    private final String options;

    Mpi(String implementation, String label, String options) {
        this.implementation = implementation;
        this.label = label;
        this.options = options;
    }

    String label() {
        return label;
    }

    /** Returns ranks that stay, and take commands. */
    Deployment deployment(int ranks) {
        return deployment(ranks, null);
    }

    /** Does the same across a path of their own, if they use TCP. */
    Deployment deployment(int ranks, @Nullable NetworkPath path) {
        return new Deployment(implementation, needs(), group -> {
            compile(group);
            Hosts hosts = !options.contains("tcp") ? Hosts.LOOPBACK : path == null ? group.hosts() : group.hosts(path);
            group.addWorker(hosts.isLoopback() ? command(ranks) : command(ranks, hosts, group), environment(group));
            group.awaitWorkers();
        });
    }

    /** Returns a deployment without processes, for jobs that {@link #launched} starts. */
    Deployment launcher() {
        return new Deployment(implementation, needs(), this::compile);
    }

    /** Returns a job that does one piece of work once. */
    Job launched(int ranks, String... work) {
        List<String> command = new ArrayList<>(command(ranks));
        command.addAll(List.of(work));
        return group -> group.run(command, environment(group), ProcessGroup.PATIENCE);
    }

    private boolean isOpenMpi() {
        return implementation.equals("openmpi");
    }

    private List<Need> needs() {
        String packages = isOpenMpi() ? "openmpi-bin libopenmpi-dev gcc" : "mpich libmpich-dev gcc";
        return Stream.of("mpirun." + implementation, "mpicc." + implementation, "gcc")
                .map(program -> new Need(program, packages))
                .toList();
    }

    private List<String> command(int ranks) {
        boolean crowded = ranks > Runtime.getRuntime().availableProcessors();
        String launcherOptions = isOpenMpi()
                ? "--host localhost:" + ranks + " " + OPEN_MPI_OPTIONS + (crowded ? " --mca mpi_yield_when_idle 1" : "")
                : MPICH_OPTIONS;
        String line = "mpirun.%s -n %s --bind-to %s %s %s"
                .formatted(implementation, ranks, crowded ? "none" : "core", launcherOptions, options);
        return Stream.concat(Stream.of(line.split(" ", -1)), Stream.of(program().toString()))
                .toList();
    }

    /** Each host would bind its rank to the same core, so the ranks are not bound. */
    private List<String> command(int ranks, Hosts hosts, ProcessGroup group) throws IOException {
        String slots = "%s:%s,%s:%s".formatted(hosts.address(0), (ranks + 1) / 2, hosts.address(1), ranks / 2);
        String launcherOptions = isOpenMpi()
                ? OPEN_MPI_OPTIONS.replace(" lo", " eth0") + " --host " + slots + " --mca plm_rsh_agent"
                : "-iface eth0 -genv UCX_NET_DEVICES eth0 -hosts " + slots + " -launcher rsh -launcher-exec";
        String line = "mpirun.%s -n %s --bind-to none %s %s".formatted(implementation, ranks, options, launcherOptions);
        List<String> command = new ArrayList<>(List.of(line.split(" ", -1)));
        command.addAll(List.of(remoteShell(hosts, group).toString(), program().toString()));
        return hosts.on(0, group, command);
    }

    /** Writes what stands in for rsh, through which the launcher reaches the second host. /dev/shm may forbid programs. */
    private static Path remoteShell(Hosts hosts, ProcessGroup group) throws IOException {
        Path script = Files.createTempFile(
                Checkout.TARGET,
                "remote-shell",
                "",
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        script.toFile().deleteOnExit();
        String enter = String.join(" ", hosts.on(1, group, List.of("sh", "-c")));
        return Files.writeString(script, "#!/bin/sh\nshift\nexec " + enter + " \"$*\"\n");
    }

    /** Keeps Open MPI's files in the group's directory, and lets it run in a container, where the user is root. */
    private static Map<String, String> environment(ProcessGroup group) {
        String directory = group.directory().toString();
        return Map.of(
                "TMPDIR", directory,
                "OMPI_MCA_btl_vader_backing_directory", directory,
                "OMPI_MCA_osc_sm_backing_directory", directory,
                "OMPI_MCA_osc_rdma_backing_directory", directory,
                "OMPI_ALLOW_RUN_AS_ROOT", "1",
                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    }

    private Path program() {
        return Checkout.TARGET.resolve("worker." + implementation);
    }

    /** Compiles the program unless it is newer than its sources. */
    private void compile(ProcessGroup group) throws IOException, InterruptedException {
        Path fresh = group.directory().resolve("worker");
        List<String> command = new ArrayList<>(
                List.of("mpicc." + implementation, "-O3", "-march=native", "-Wall", "-Wextra", "-o", fresh.toString()));
        boolean stale = !Files.exists(program());
        try (Stream<Path> sources = Files.list(Checkout.C_SOURCES)) {
            for (Path source : sources.toList()) {
                stale = stale || Files.getLastModifiedTime(source).compareTo(Files.getLastModifiedTime(program())) >= 0;
                if (source.toString().endsWith(".c")) {
                    command.add(source.toString());
                }
            }
        }
        if (stale) {
            try {
                group.run(command, environment(group), ProcessGroup.PATIENCE);
            } catch (IOException failure) {
                throw new IOException(
                        "cannot compile, which needs the packages %s: %s"
                                .formatted(needs().getFirst().packages(), failure.getMessage()),
                        failure);
            }
            Files.move(fresh, program(), StandardCopyOption.REPLACE_EXISTING);
        }
    }
}
