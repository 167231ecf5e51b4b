package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks a backup, joins a service as a client, and loads the backup into it. */
public final class RestoreCommand implements Command {
    @Override
    public Syntax syntax() {
        return BackupFiles.addOptions(new Syntax(
                        "pgas restore",
                        "Loads a backup into a running service of any size.",
                        "It changes nothing if the file is damaged or one of its names exists. If it is killed, run it again.",
                        "It takes a rank's or a client's settings, and needs to reach all the data."))
                .option("--abandon", "Takes no FILE, and destroys what an unfinished restore has left.")
                .operand("FILE", "What 'pgas backup' wrote.");
    }

    @Override
    public int run(Arguments arguments) {
        if (arguments.has("--abandon")) {
            UsageException.unless(arguments.operands().isEmpty(), "--abandon takes no FILE");
            try (RunningRank client = Startup.join(ServiceOptions.client(arguments))) {
                System.out.println("destroyed "
                        + BackupFiles.count(Restore.abandonAll(client.structures()), "unfinished structure"));
            }
            return 0;
        }
        Path path = BackupFiles.operand(arguments);
        try (FileChannel file = open(path)) {
            Settings settings = ServiceOptions.client(arguments);
            CheckedBackup backup;
            try (ProgressMeter meter = new ProgressMeter("checking", 0)) {
                backup = CheckedBackup.read(file, path.toString(), meter::show);
            }
            restore(settings, backup);
            System.out.println("restored " + BackupFiles.describe(backup.totals()) + " from " + path);
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot read " + path + ": " + BackupFiles.cause(failure)
                            + "; name a file that 'pgas backup' wrote",
                    failure);
        }
        return 0;
    }

    private static FileChannel open(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            // A pipe could not be read a second time, after the check.
            throw new FileSystemException(path.toString(), null, "not a regular file");
        }
        return FileChannel.open(path);
    }

    private static void restore(Settings settings, CheckedBackup backup) throws IOException {
        try (RunningRank client = Startup.join(settings);
                ProgressMeter meter =
                        new ProgressMeter("restoring", backup.totals().items())) {
            Restore.run(client.structures(), backup, meter::show);
        } catch (IllegalStateException stopped) {
            throw new PgasException("the restore is unfinished, so run it again: " + stopped.getMessage(), stopped);
        }
    }
}
