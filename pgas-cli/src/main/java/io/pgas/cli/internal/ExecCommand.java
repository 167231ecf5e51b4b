package io.pgas.cli.internal;

import io.pgas.PgasException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The help and the usage errors of {@code exec}. The script carries it out, by becoming the program's JVM. */
@Command(
        name = "exec",
        description = {
            "Runs one rank, with settings from the environment.",
            "Its rank and the job's size come from PGAS_RANK and PGAS_SIZE, or from mpirun, srun or a StatefulSet."
        })
final class ExecCommand implements Runnable {
    @Mixin
    ProgramOptions program = new ProgramOptions();

    @Override
    public void run() {
        throw new PgasException("write the options as in: pgas exec -cp PATH -J-Xmx2g " + program.name);
    }
}
