package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.internal.config.Setting;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.host.StoredServices;
import io.pgas.internal.runtime.Startup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Removes leftovers. A service's name is taken from the command line alone, never from the environment. */
public final class CleanCommand implements Command {
    @Override
    public Syntax syntax() {
        return new Syntax(
                        "pgas clean",
                        "Removes the files that this user's dead jobs and killed clients left on this host.",
                        "A service's data stays, unless the service is named.")
                .option("--dir DIR", "Where heaps live (PGAS_DIR).")
                .operand("[SERVICE...]", "A stopped service whose data on this host is to go for good.");
    }

    @Override
    public int run(Arguments arguments) {
        String directory = arguments.value("--dir");
        List<String> services = arguments.operands();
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
        return 0;
    }
}
