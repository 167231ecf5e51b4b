package io.pgas.cli.internal;

import io.pgas.cli.internal.program.BuiltIn;
import io.pgas.cli.internal.program.Resources;
import io.pgas.cli.internal.service.BackupCommand;
import io.pgas.cli.internal.service.CleanCommand;
import io.pgas.cli.internal.service.DestroyCommand;
import io.pgas.cli.internal.service.DrainCommand;
import io.pgas.cli.internal.service.DumpCommand;
import io.pgas.cli.internal.service.RestoreCommand;
import io.pgas.cli.internal.service.ServeCommand;
import io.pgas.cli.internal.service.StatusCommand;
import io.pgas.cli.internal.service.SweepCommand;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The {@code pgas} command, which the script of that name starts. */
public final class PgasCommand implements Command {
    private final Map<String, Command> subcommands = new LinkedHashMap<>();

    PgasCommand() {
        subcommands.put("run", new RunCommand());
        subcommands.put("exec", new ExecCommand());
        subcommands.put("serve", new ServeCommand());
        subcommands.put("status", new StatusCommand());
        subcommands.put("dump", new DumpCommand());
        subcommands.put("destroy", new DestroyCommand());
        subcommands.put("drain", new DrainCommand());
        subcommands.put("sweep", new SweepCommand());
        subcommands.put("backup", new BackupCommand());
        subcommands.put("restore", new RestoreCommand());
        subcommands.put("clean", new CleanCommand());
        subcommands.put("classpath", new ClasspathCommand());
        subcommands.put("doctor", new DoctorCommand());
        subcommands.put("keygen", new KeygenCommand());
    }

    /** Runs the command and exits with its status. */
    public static void main(String[] arguments) throws InterruptedException {
        System.exit(new PgasCommand().execute(List.of(arguments)));
    }

    @Override
    public int execute(List<String> words) throws InterruptedException {
        Command subcommand = words.isEmpty() ? null : subcommands.get(words.getFirst());
        return subcommand == null ? Command.super.execute(words) : subcommand.execute(words.subList(1, words.size()));
    }

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax("pgas", "Runs programs that share a partitioned global address space.")
                .option("-V, --version", "Prints the version.")
                .operand("COMMAND [ARGS...]", "One of these, each with its own --help:");
        subcommands.forEach(
                (name, command) -> syntax.note("  " + name, command.syntax().summary()));
        syntax.note("PROGRAM", "For run and exec, your own or one of these:");
        BuiltIn.all().forEach(program -> syntax.note("  " + program.name(), program.summary()));
        return syntax;
    }

    @Override
    public int run(Arguments arguments) {
        if (arguments.has("--version")) {
            System.out.println("pgas "
                    + Resources.text("/io/pgas/cli/internal/version.txt").strip());
            return 0;
        }
        String mistake = arguments.operands().isEmpty()
                ? "no command is given"
                : "there is no command " + arguments.operands().getFirst();
        throw new UsageException(mistake + "; name one of " + String.join(", ", subcommands.keySet()));
    }
}
