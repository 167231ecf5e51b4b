package io.pgas.cli.internal;

import io.pgas.PgasException;
import io.pgas.cli.internal.launch.Job;
import io.pgas.cli.internal.launch.JobSpec;
import io.pgas.cli.internal.program.BuiltIn;
import io.pgas.cli.internal.program.Commands;
import io.pgas.cli.internal.program.Resources;
import io.pgas.cli.internal.service.CleanCommand;
import io.pgas.cli.internal.service.ServeCommand;
import io.pgas.cli.internal.service.StatusCommand;
import io.pgas.cli.internal.service.SweepCommand;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ScopeType;

/** The {@code pgas} command, which the script of that name starts. */
@Command(
        name = "pgas",
        description = "Runs programs that share a partitioned global address space.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        sortSynopsis = false,
        versionProvider = PgasCommand.Version.class)
public final class PgasCommand {
    private static final List<Class<?>> SUBCOMMANDS = List.of(
            RunCommand.class,
            ExecCommand.class,
            ServeCommand.class,
            StatusCommand.class,
            SweepCommand.class,
            CleanCommand.class,
            ClasspathCommand.class,
            DoctorCommand.class,
            KeygenCommand.class);

    private PgasCommand() {}

    /** Runs the command and exits with its status. */
    public static void main(String[] arguments) throws InterruptedException {
        System.exit(execute(arguments));
    }

    static int execute(String... arguments) throws InterruptedException {
        JobSpec plain = PlainRun.parse(List.of(arguments));
        if (plain != null) {
            try {
                return Job.run(plain);
            } catch (PgasException failure) {
                System.err.println("pgas: " + failure.getMessage());
                return CommandLine.ExitCode.SOFTWARE;
            }
        }
        // Each subcommand that picocli prepares adds to the start of a job.
        boolean runs = arguments.length > 0 && arguments[0].equals("run");
        return parser(runs ? List.of(RunCommand.class) : SUBCOMMANDS).execute(arguments);
    }

    static CommandLine parser(List<Class<?>> subcommands) {
        CommandLine command = new CommandLine(new PgasCommand());
        subcommands.forEach(command::addSubcommand);
        Commands.withPlainErrors(command)
                // Whatever follows PROGRAM is the program's own, also --help and @file.
                .setStopAtPositional(true)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true);
        command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_FOOTER, PgasCommand::listPrograms);
        return command;
    }

    private static String listPrograms(CommandLine.Help help) {
        Map<String, String> programs = new LinkedHashMap<>();
        BuiltIn.all().forEach(program -> programs.put(program.name(), program.summary()));
        return help.createHeading("Programs:%n") + help.createTextTable(programs);
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "pgas " + Resources.text("/io/pgas/cli/internal/version.txt").strip()
            };
        }
    }
}
