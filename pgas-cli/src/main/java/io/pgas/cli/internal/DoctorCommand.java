package io.pgas.cli.internal;

import io.pgas.cli.internal.doctor.Doctor;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;

/** Checks this machine. */
final class DoctorCommand implements Command {
    @Override
    public Syntax syntax() {
        return new Syntax(
                "pgas doctor",
                "Checks this machine and the PGAS_ settings, and gives remedies.",
                "It changes nothing. The exit status is 1 if ranks could not run.");
    }

    @Override
    public int run(Arguments arguments) {
        return Doctor.examine(System.out) ? 0 : 1;
    }
}
