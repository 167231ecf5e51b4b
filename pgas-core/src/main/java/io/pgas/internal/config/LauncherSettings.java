package io.pgas.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.PgasException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * The rank, size and cluster name that Open MPI, MPICH, PMIx, Slurm or Kubernetes gave this process. They are tried in that order,
 * innermost first: an mpirun inside a Slurm job passes on Slurm's variables, which then describe its daemons.
 */
public final class LauncherSettings {
    /** The random key tells apart two jobs whose 16-bit numbers are the same. */
    private static final List<String> OPEN_MPI_JOB =
            List.of("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports");

    /** A Deployment's pod has five random characters in that place, which may all be digits. */
    private static final Pattern STATEFUL_SET_POD = Pattern.compile("([a-z0-9-]+)-(\\d{1,4})");

    /** Variables by which other launchers number the processes of one job. An array job's tasks are not one job. */
    private static final List<String> OTHER_RANKS = List.of(
            "OMPI_COMM_WORLD_RANK",
            "PMI_RANK",
            "PMI_ID",
            "PMIX_RANK",
            "MV2_COMM_WORLD_RANK",
            "MPIRUN_RANK",
            "PALS_RANKID",
            "ALPS_APP_PE",
            "FLUX_TASK_RANK",
            "JSM_NAMESPACE_RANK",
            "MP_CHILD",
            "AWS_BATCH_JOB_NODE_INDEX");

    private final Map<String, String> environment;
    private final Map<Setting, String> values;
    private final Supplier<Stream<List<String>>> ancestorArguments;

    private LauncherSettings(
            Map<String, String> environment,
            Map<Setting, String> values,
            Supplier<Stream<List<String>>> ancestorArguments) {
        this.environment = environment;
        this.values = values;
        this.ancestorArguments = ancestorArguments;
    }

    /**
     * Adds to {@code values} what they lack and the launcher knows. A client takes nothing, since the launcher's job is
     * not its service.
     *
     * @param defaults what holds where neither {@code values} nor the launcher says otherwise; it is added too
     */
    public static void complete(
            Map<Setting, String> values, Map<Setting, String> defaults, Map<String, String> environment) {
        complete(values, defaults, environment, LauncherSettings::argumentsOfAncestors);
    }

    static void complete(
            Map<Setting, String> values,
            Map<Setting, String> defaults,
            Map<String, String> environment,
            Supplier<Stream<List<String>>> ancestorArguments) {
        LauncherSettings launcher = new LauncherSettings(environment, values, ancestorArguments);
        values.computeIfAbsent(Setting.MODE, defaults::get);
        if (!"client".equalsIgnoreCase(values.getOrDefault(Setting.RANK, defaults.get(Setting.RANK)))) {
            launcher.takeFromLauncher();
        }
        defaults.forEach(values::putIfAbsent);
        launcher.refuseUnknownLauncher();
    }

    /** Adds what a StatefulSet gives the rank in this pod, for a command that is run beside it. */
    public static void completeFromPod(Map<Setting, String> values, Map<String, String> environment) {
        new LauncherSettings(environment, values, Stream::empty).takeOrdinal();
    }

    private void takeFromLauncher() {
        if (has("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE")) {
            take("OMPI_COMM_WORLD_RANK", () -> variable("OMPI_COMM_WORLD_SIZE"), this::openMpiJob);
        } else if (has("PMI_ID", "PMI_PORT")) {
            take("PMI_ID", () -> PmiPort.jobSize(variable("PMI_PORT"), variable("PMI_ID")), this::hydraJob);
        } else if (has("PMI_RANK", "PMI_SIZE") && !has("PRTE_LAUNCHED")) {
            take("PMI_RANK", () -> variable("PMI_SIZE"), () -> hydraJob().or(this::slurmStep));
        } else if (has("PMIX_RANK", "PMIX_NAMESPACE")
                && !variable("PMIX_NAMESPACE").startsWith("slurm.")) {
            take("PMIX_RANK", () -> Pmix.jobSize(ancestors()), this::openMpiJob);
        } else if (slurmStep().isPresent()) {
            take(
                    "SLURM_PROCID",
                    () -> variable(has("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS"),
                    this::slurmStep);
        } else {
            takeOrdinal();
        }
    }

    /** Each process would otherwise become a cluster of one, and compute a part as if it were the whole. */
    private void refuseUnknownLauncher() {
        if (values.containsKey(Setting.RANK) || values.containsKey(Setting.SIZE)) {
            return;
        }
        Optional<String> sign = OTHER_RANKS.stream().filter(this::has).findFirst();
        if (sign.isPresent()
                || (has("RANK", "WORLD_SIZE") && !variable("WORLD_SIZE").equals("1"))) {
            String rank = sign.orElse("RANK");
            throw new PgasException(rank + " is set, by a launcher that pgas does not know; set PGAS_RANK=$" + rank
                    + ", PGAS_SIZE and PGAS_CLUSTER in each process, or PGAS_SIZE=1 for a cluster of one");
        }
    }

    private void take(String rank, Supplier<String> size, Supplier<Optional<String>> job) {
        values.computeIfAbsent(Setting.RANK, _ -> variable(rank));
        if (!values.containsKey(Setting.SIZE)) {
            Optional.of(size.get()).filter(text -> !text.isEmpty()).ifPresent(text -> values.put(Setting.SIZE, text));
        }
        // A service must find its data again, which a name that changes with each launch would prevent.
        if (!"service".equalsIgnoreCase(values.get(Setting.MODE))) {
            values.computeIfAbsent(
                    Setting.CLUSTER,
                    _ -> job.get()
                            .orElseThrow(() -> new PgasException("the launcher that set " + rank + " does not say which"
                                    + " job this is; set PGAS_CLUSTER to a name that no other running job has")));
        }
    }

    /** Kubernetes does not tell a pod how many there are, so PGAS_SIZE is what asks for this. */
    private void takeOrdinal() {
        Matcher pod = STATEFUL_SET_POD.matcher(
                environment.getOrDefault("HOSTNAME", "").split("\\.", 2)[0]);
        if (has("KUBERNETES_SERVICE_HOST") && values.containsKey(Setting.SIZE) && pod.matches()) {
            values.putIfAbsent(Setting.RANK, pod.group(2));
            if (pod.group(2).equals(values.get(Setting.RANK))) {
                values.putIfAbsent(Setting.CLUSTER, pod.group(1));
            }
        }
    }

    private Optional<String> openMpiJob() {
        String identity = OPEN_MPI_JOB.stream()
                .map(environment::get)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(" "));
        return identity.isEmpty() ? Optional.empty() : Optional.of("openmpi-" + digest(identity));
    }

    /** MPICH puts no job id in the environment, but on every host its proxy is told the address of the job's mpirun. */
    private Optional<String> hydraJob() {
        return ancestorArguments
                .get()
                .map(arguments -> valueOf("--control-port", arguments))
                .filter(Objects::nonNull)
                .findFirst()
                .map(address -> "mpich-" + digest(address));
    }

    /** Only srun's tasks count. A batch script has no step, and salloc's shell has a ten-digit one. */
    private Optional<String> slurmStep() {
        String step = environment.getOrDefault("SLURM_STEP_ID", "");
        return has("SLURM_JOB_ID", "SLURM_PROCID") && step.matches("\\d{1,9}")
                ? Optional.of("slurm-" + environment.get("SLURM_JOB_ID") + "." + step)
                : Optional.empty();
    }

    private String variable(String name) {
        return environment.getOrDefault(name, "");
    }

    private boolean has(String... variables) {
        for (String variable : variables) {
            if (variable(variable).isBlank()) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable String valueOf(String option, List<String> arguments) {
        int index = arguments.indexOf(option);
        return index < 0 || index + 1 == arguments.size() ? null : arguments.get(index + 1);
    }

    private static Stream<List<String>> argumentsOfAncestors() {
        return ancestors()
                .map(ancestor -> ancestor.info().arguments().map(List::of).orElse(List.of()));
    }

    private static Stream<ProcessHandle> ancestors() {
        return Stream.iterate(
                        ProcessHandle.current().parent(),
                        Optional::isPresent,
                        last -> last.flatMap(ProcessHandle::parent))
                .flatMap(Optional::stream);
    }

    /** Returns 64 bits that are fit for a file name. A cryptographic hash would take longer to load than to join. */
    private static String digest(String identity) {
        long bits = 0;
        for (Checksum checksum : List.of(new CRC32(), new CRC32C())) {
            checksum.update(identity.getBytes(UTF_8));
            bits = bits << Integer.SIZE | checksum.getValue();
        }
        return Long.toHexString(bits);
    }
}
