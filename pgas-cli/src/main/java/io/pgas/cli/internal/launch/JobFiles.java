package io.pgas.cli.internal.launch;

import io.pgas.internal.host.Leftovers;
import io.pgas.internal.runtime.Startup;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A job's name, and the removal of its files however the launcher ends. A shell does the removing, once its input from
 * the launcher ends, so that even kill -9 of the launcher leaves none.
 */
final class JobFiles {
    // Without a line, the launcher was killed, and the kernel needs a moment to kill the ranks too.
    private static final String JANITOR = "trap '' INT TERM HUP QUIT; read -r _ || sleep 0.2; rm -rf -- \"$@\"";

    private final String cluster;
    private final Path classes;
    private final Process janitor;

    JobFiles() throws IOException {
        String unique = "run-" + ProcessHandle.current().pid() + "-"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        classes = temporary.resolve("pgas-" + unique);
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", JANITOR, "pgas-janitor", classes.toString()));

        // A service that the user named keeps its data for the next run.
        String service = "service".equalsIgnoreCase(System.getenv("PGAS_MODE")) ? System.getenv("PGAS_CLUSTER") : null;
        cluster = service == null ? unique : service;
        if (service == null) {
            String chosen = System.getenv().getOrDefault("PGAS_DIR", "").strip();
            List<Path> places =
                    chosen.isEmpty() ? List.of(Startup.DEFAULT_DIRECTORY, temporary) : List.of(Path.of(chosen));
            places.forEach(place ->
                    command.add(Leftovers.clusterDirectory(place, unique).toString()));
        }
        janitor = start(command);
    }

    String cluster() {
        return cluster;
    }

    Path createClassDirectory() throws IOException {
        return Files.createDirectory(
                classes, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    /** Removes the files. No rank may be running. */
    void remove() throws InterruptedException {
        try (OutputStream input = janitor.getOutputStream()) {
            input.write('\n');
        } catch (IOException janitorKilled) {
            System.err.println("pgas: the files of " + cluster + " may be left; the next job removes them");
        }
        janitor.waitFor();
    }

    /** In a session of its own where possible, so that it survives a kill of the whole process group. */
    private static Process start(List<String> command) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder("setsid").redirectOutput(Redirect.DISCARD).redirectError(Redirect.DISCARD);
        builder.command().addAll(command);
        try {
            return builder.start();
        } catch (IOException noSetsid) {
            return builder.command(command).start();
        }
    }
}
