package io.pgas.cli.internal;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;

/** The help and the usage errors of {@code exec}. The script carries it out, by becoming the program's JVM. */
final class ExecCommand implements Command {
    @Override
    public Syntax syntax() {
        return ProgramOptions.addTo(
                new Syntax(
                        "pgas exec",
                        "Runs one rank, with settings from the environment.",
                        "Its rank and the job's size come from PGAS_RANK and PGAS_SIZE, or from mpirun, srun or a StatefulSet."));
    }

    @Override
    public int run(Arguments arguments) {
        throw new PgasException(
                "write the options as in: pgas exec -cp PATH -J-Xmx2g " + ProgramOptions.program(arguments));
    }
}
