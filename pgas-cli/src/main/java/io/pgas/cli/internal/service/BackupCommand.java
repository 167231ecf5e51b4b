package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.collections.internal.backup.Backup;
import io.pgas.collections.internal.backup.SnapshotLostException;
import io.pgas.collections.internal.backup.Totals;
import io.pgas.internal.config.Settings;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.runtime.Startup;
import java.io.IOException;
import java.nio.file.Path;

/** Joins a service as a client, and writes all its structures to a file. */
public final class BackupCommand implements Command {
    private static final int ATTEMPTS = 3;

    @Override
    public Syntax syntax() {
        return BackupFiles.addOptions(new Syntax(
                        "pgas backup",
                        "Writes all structures of a service to a file, while it goes on serving.",
                        "It takes a rank's or a client's settings, and needs to reach all the data."))
                .operand(
                        "FILE",
                        "The file, which only you can read. It appears, or replaces an earlier one, once it is complete.");
    }

    @Override
    public int run(Arguments arguments) {
        Path path = BackupFiles.operand(arguments);
        Settings settings = ServiceOptions.client(arguments);
        for (int attempt = 1; ; attempt++) {
            try {
                write(path, settings);
                return 0;
            } catch (SnapshotLostException lost) {
                if (attempt == ATTEMPTS) {
                    throw new PgasException("no backup was written: " + lost.getMessage(), lost);
                }
                System.err.println("a shard has dropped its snapshot, so the backup starts again");
            }
        }
    }

    private static void write(Path path, Settings settings) {
        Totals totals;
        long bytes;
        try (PendingFile file = new PendingFile(path)) {
            try (RunningRank client = Startup.join(settings);
                    ProgressMeter meter = new ProgressMeter("backing up", 0)) {
                totals = Backup.write(client.structures(), file.stream(), meter::show);
            } catch (PgasException | IllegalStateException failure) {
                throw new PgasException("no backup was written: " + failure.getMessage(), failure);
            }
            bytes = file.commit();
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot write " + path + ": " + BackupFiles.cause(failure)
                            + "; name a regular file in a directory that you can write to, and that has room",
                    failure);
        }
        System.out.println("wrote " + BackupFiles.describe(totals) + " to " + path + " ("
                + BackupFiles.count(bytes, "byte") + ")");
    }
}
