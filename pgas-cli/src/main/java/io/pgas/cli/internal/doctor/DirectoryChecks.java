package io.pgas.cli.internal.doctor;

import io.pgas.PgasConfig;
import io.pgas.internal.config.Settings;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.linux.Mounts;
import io.pgas.internal.runtime.Startup;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Checks the directory that holds the heaps. */
final class DirectoryChecks {
    private static final String SUBJECT = "heap directory";
    private static final long MIB = 1 << 20;

    /** Less than this leaves no room for a few ranks' first pages. */
    private static final long USELESS_MIB = 4;

    /** Above a container's default of 64 MiB, which works but is seldom what anyone wants. */
    private static final long CRAMPED_MIB = 256;

    private static final String USE_TMPFS = "set PGAS_DIR to a writable directory on a tmpfs";

    private DirectoryChecks() {}

    static List<Finding> all(Settings settings) {
        Path chosen = settings.directory();
        Path directory = chosen == null ? Startup.DEFAULT_DIRECTORY : nearestExisting(chosen);
        try {
            // Permission bits do not tell of a read-only mount or a security policy.
            Files.delete(Files.createTempDirectory(directory, "doctor-"));
            FileStore store = Files.getFileStore(directory);
            String type = Mounts.ofThisProcess().typeAt(directory);
            return List.of(
                    fileSystem(directory, type.isEmpty() ? store.type() : type),
                    space(directory, store),
                    leftovers(directory));
        } catch (IOException failure) {
            String trouble = directory
                    + (Files.isDirectory(directory)
                            ? " cannot be written by " + System.getProperty("user.name") + " (" + failure + ")"
                            : " is not a directory");
            String remedy = "correct its permissions, or " + USE_TMPFS;
            return List.of(
                    chosen == null && settings.transport() == PgasConfig.Transport.AUTO
                            ? Finding.warn(SUBJECT, trouble + ", so ranks fall back to a slower place", remedy)
                            : Finding.fail(SUBJECT, trouble, remedy));
        }
    }

    /** A rank creates the directory that the user chose, so what counts is where it would be made. */
    private static Path nearestExisting(Path path) {
        Path parent = path.getParent();
        return parent == null || Files.exists(path) ? path : nearestExisting(parent);
    }

    private static Finding fileSystem(Path directory, String type) {
        String observation = directory + " is writable, on " + type;
        if (type.equals("tmpfs")) {
            return Finding.ok(SUBJECT, observation);
        }
        return Mounts.isNetwork(type)
                ? Finding.fail(SUBJECT, observation + ", where hosts' atomics would not see each other", USE_TMPFS)
                : Finding.warn(SUBJECT, observation + ", so heaps are also written to disk", USE_TMPFS);
    }

    private static Finding space(Path directory, FileStore store) throws IOException {
        long free = store.getUsableSpace() / MIB;
        String observation = free + " MiB free of " + store.getTotalSpace() / MIB + " MiB, for all heaps on this host";
        String remedy =
                "free some of " + directory + ", enlarge it (mount -o remount,size=4g; docker run --shm-size=4g;"
                        + " an emptyDir with medium Memory), or set PGAS_DIR";
        if (free < USELESS_MIB) {
            return Finding.fail("space", observation, remedy);
        }
        return free < CRAMPED_MIB ? Finding.warn("space", observation, remedy) : Finding.ok("space", observation);
    }

    private static Finding leftovers(Path directory) {
        List<Path> dead = Leftovers.findDeadJobs(directory);
        return dead.isEmpty()
                ? Finding.ok("leftovers", "no dead job of yours has left files")
                : Finding.warn(
                        "leftovers",
                        "dead jobs have left "
                                + dead.stream().map(Path::toString).collect(Collectors.joining(", ")),
                        "the next job that you start there removes them, or you can delete them now");
    }
}
