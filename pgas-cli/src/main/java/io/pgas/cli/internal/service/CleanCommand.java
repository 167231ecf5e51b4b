package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.internal.config.Setting;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.host.StoredServices;
import io.pgas.internal.runtime.Startup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Removes leftovers. A service's name is taken from the command line alone, never from the environment. */
@Command(
        name = "clean",
        description = {
            "Removes the files that this user's dead jobs and killed clients left on this host.",
            "A service's data stays, unless the service is named."
        })
public final class CleanCommand implements Runnable {
    @Option(names = "--dir", paramLabel = "DIR", description = "Where heaps live (PGAS_DIR).")
    @Nullable
    String directory;

    @Parameters(paramLabel = "SERVICE", description = "A stopped service whose data on this host is to go for good.")
    List<String> services = new ArrayList<>();

    @Override
    public void run() {
        for (String service : services) {
            if (service.startsWith("--dir")) {
                throw new PgasException(
                        "options go before the names, as in: pgas clean --dir DIR " + services.getFirst());
            }
        }
        String chosen =
                directory != null ? directory : Setting.givenIn(System.getenv()).get(Setting.DIR);
        Path base = chosen == null ? Startup.DEFAULT_DIRECTORY : Path.of(chosen);
        if (!Files.isDirectory(base)) {
            throw new PgasException("there is no directory " + base + "; check --dir and PGAS_DIR");
        }
        List<Path> removed = new ArrayList<>(Leftovers.removeDeadJobs(base));
        if (chosen == null) {
            // Where jobs fall back to.
            removed.addAll(Leftovers.removeDeadJobs(Path.of(System.getProperty("java.io.tmpdir"))));
        }
        removed.forEach(path -> System.out.println("removed " + path));
        for (String service : services) {
            System.out.println("removed " + StoredServices.remove(base, service));
        }
        if (removed.isEmpty() && services.isEmpty()) {
            System.out.println("nothing to remove in " + base);
        }
        for (String kept : StoredServices.names(base)) {
            System.out.println("kept the service '" + kept + "'; name it to remove its data");
        }
    }
}
