package io.pgas.cli.internal;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;

/** What {@code run} and {@code exec} are told about the program. */
final class ProgramOptions {
    private ProgramOptions() {}

    static Syntax addTo(Syntax syntax) {
        return syntax.option("-cp, --class-path PATH", "The program's directories and jars, separated by colons.")
                .joinedOption(
                        'J', "OPTION", "An option for the program's JVM, as in -J-Xmx2g, after those in JAVA_OPTS.")
                .operand("PROGRAM", "A program that 'pgas --help' lists, a main class, a jar or a .java file.")
                .operand("[ARGS...]", "The program's arguments.");
    }

    static String program(Arguments arguments) {
        UsageException.unless(!arguments.operands().isEmpty(), "Missing required parameter: PROGRAM");
        return arguments.operands().getFirst();
    }
}
