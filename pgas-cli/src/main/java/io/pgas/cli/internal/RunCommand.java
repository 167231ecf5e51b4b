package io.pgas.cli.internal;

import io.pgas.cli.internal.launch.Job;
import io.pgas.cli.internal.launch.JobSpec;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs a job on this machine. */
@Command(
        name = "run",
        description = {"Runs N ranks of a program on this machine.", "The exit status is 0 only if every rank's is."})
final class RunCommand implements Callable<Integer> {
    private static final int MAX_RANKS = 1024;

    enum Transport {
        AUTO,
        SHM,
        AERON
    }

    @Spec
    CommandSpec command = CommandSpec.create();

    @Option(names = "-n", paramLabel = "N", required = true, description = "The number of ranks, 1 to 1024.")
    int size;

    @Option(
            names = "--transport",
            paramLabel = "auto|shm|aeron",
            description = "How ranks reach each other: by shared memory where they can (auto, the default), only by"
                    + " shared memory, or only by Aeron UDP on loopback.")
    @Nullable
    Transport transport;

    @Option(
            names = "--hosts",
            paramLabel = "H",
            description = "Splits the ranks into H blocks: shared memory within one, Aeron between them.")
    @Nullable
    Integer hosts;

    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Override
    public Integer call() throws InterruptedException {
        return Job.run(job());
    }

    JobSpec job() {
        require(size >= 1 && size <= MAX_RANKS, "-n must be from 1 to " + MAX_RANKS + ", not " + size);
        Map<String, String> settings = new HashMap<>();
        if (transport != null) {
            settings.put("PGAS_TRANSPORT", transport.name().toLowerCase(Locale.ROOT));
        }
        if (hosts != null) {
            require(hosts >= 1 && hosts <= size, "--hosts must be from 1 to the " + size + " ranks, not " + hosts);
            require(
                    hosts == 1 || transport != Transport.SHM,
                    "--hosts needs Aeron between the hosts, which --transport shm forbids");
            settings.put("PGAS_HOSTS", hosts.toString());
        }
        return new JobSpec(size, settings, program.classPath, program.jvmOptions, program.name, program.arguments);
    }

    private void require(boolean condition, String mistake) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), mistake);
        }
    }
}
