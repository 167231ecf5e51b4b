package io.pgas.cli.internal.program;

import io.pgas.PgasException;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** What the command and its own programs have in common. */
public final class Commands {
    private Commands() {}

    /** Has a user's mistake, or a {@link PgasException}, shown as its message alone. */
    public static CommandLine withPlainErrors(CommandLine command) {
        return command.setParameterExceptionHandler((mistake, _) -> explain(mistake))
                .setExecutionExceptionHandler((failure, failed, _) -> {
                    if (!(failure instanceof PgasException)) {
                        throw failure;
                    }
                    complain(failed, failure);
                    return ExitCode.SOFTWARE;
                });
    }

    private static int explain(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
        command.getErr()
                .printf(
                        "%s: %s. See '%s --help'.%n",
                        command.getCommandSpec().root().name(),
                        mistake.getMessage(),
                        command.getCommandSpec().qualifiedName());
        return ExitCode.USAGE;
    }

    private static void complain(CommandLine command, Exception failure) {
        command.getErr().println(command.getCommandSpec().root().name() + ": " + failure.getMessage());
    }
}
