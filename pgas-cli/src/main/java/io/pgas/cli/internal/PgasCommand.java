package io.pgas.cli.internal;

import io.pgas.PgasException;
import io.pgas.cli.internal.program.BuiltIn;
import io.pgas.cli.internal.program.Resources;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code pgas} command, which the script of that name starts. */
@Command(
        name = "pgas",
        description = "Runs programs that share a partitioned global address space.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        versionProvider = PgasCommand.Version.class,
        subcommands = {RunCommand.class, ExecCommand.class, ClasspathCommand.class})
public final class PgasCommand {
    private PgasCommand() {}

    /** Runs the command and exits with its status. */
    public static void main(String[] arguments) {
        CommandLine command = new CommandLine(new PgasCommand())
                // Whatever follows PROGRAM is the program's own, also --help and @file.
                .setStopAtPositional(true)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, _) -> explain(mistake))
                .setExecutionExceptionHandler(PgasCommand::explain);
        command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_FOOTER, PgasCommand::listPrograms);
        System.exit(command.execute(arguments));
    }

    private static String listPrograms(CommandLine.Help help) {
        Map<String, String> programs = new LinkedHashMap<>();
        BuiltIn.all().forEach(program -> programs.put(program.name(), program.summary()));
        return help.createHeading("Programs:%n") + help.createTextTable(programs);
    }

    private static int explain(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        command.getErr().println("pgas: " + mistake.getMessage());
        UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int explain(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof PgasException)) {
            throw failure;
        }
        command.getErr().println("pgas: " + failure.getMessage());
        return ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"pgas " + Resources.text("/io/pgas/cli/internal/version.txt").strip()};
        }
    }
}
