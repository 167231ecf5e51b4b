package io.pgas.cli.internal.syntax;

import io.pgas.PgasException;
import java.util.List;

/** A subcommand or a built-in program. */
public interface Command {
    int FAILED = 1;
    int MISUSED = 2;

    Syntax syntax();

    /** Returns the exit status. */
    int run(Arguments arguments) throws InterruptedException;

    /** Parses and runs, and shows a user's mistake or a {@link PgasException} as its message alone. */
    default int execute(List<String> words) throws InterruptedException {
        Syntax syntax = syntax();
        String program = syntax.name().split(" ", 2)[0];
        try {
            Arguments arguments = syntax.parse(words);
            if (arguments.has(Syntax.HELP)) {
                System.out.print(syntax.help());
                return 0;
            }
            return run(arguments);
        } catch (UsageException mistake) {
            System.err.println(program + ": " + mistake.getMessage() + ". See '" + syntax.name() + " --help'.");
            return MISUSED;
        } catch (PgasException failure) {
            System.err.println(program + ": " + failure.getMessage());
            return FAILED;
        }
    }
}
