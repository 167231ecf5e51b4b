package io.pgas.cli.internal;

import io.pgas.cli.internal.doctor.Doctor;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Checks this machine. */
@Command(
        name = "doctor",
        description = {
            "Checks this machine and the PGAS_ settings, and gives remedies.",
            "It changes nothing. The exit status is 1 if ranks could not run."
        })
final class DoctorCommand implements Callable<Integer> {
    @Override
    public Integer call() {
        return Doctor.examine(System.out) ? 0 : 1;
    }
}
