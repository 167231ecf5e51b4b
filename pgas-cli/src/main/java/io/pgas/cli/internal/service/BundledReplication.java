package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.cli.internal.program.ClassPath;
import io.pgas.internal.ordered.Replication;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/**
 * Loads pgas-replication from beside the command's jar, when a rank finds that it keeps copies. The script cannot know that, since
 * a program may choose its mode itself; and this way no program has Ratis or SLF4J on its class path.
 */
public final class BundledReplication implements Replication.Provider {
    /** The jars that the script leaves out. */
    private static final String JARS = "(pgas-replication|ratis-.*|slf4j-.*)\\.jar";

    /** For {@link ServiceLoader}. */
    public BundledReplication() {}

    @Override
    public Replication open(Replication.Context context) {
        return ServiceLoader.load(Replication.Provider.class, newLoader()).stream()
                .filter(provider -> provider.type() != BundledReplication.class)
                .findFirst()
                .orElseThrow(() -> new PgasException(
                        "pgas-replication.jar is missing beside pgas-cli.jar; install the command again"))
                .get()
                .open(context);
    }

    private static ClassLoader newLoader() {
        try {
            URL own = BundledReplication.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation();
            List<URL> jars = new ArrayList<>();
            for (Path jar :
                    ClassPath.jarsIn(Path.of(own.toURI()).resolveSibling(".")).entries()) {
                if (String.valueOf(jar.getFileName()).matches(JARS)) {
                    jars.add(jar.toUri().toURL());
                }
            }
            return new URLClassLoader(jars.toArray(URL[]::new), BundledReplication.class.getClassLoader());
        } catch (IOException | URISyntaxException failure) {
            throw new PgasException("cannot find the command's jars: " + failure.getMessage(), failure);
        }
    }
}
