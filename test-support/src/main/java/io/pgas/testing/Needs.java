package io.pgas.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** What a test needs of the machine. Without it the test is skipped, saying why; when CI=true it fails instead. */
public final class Needs {
    private Needs() {}

    /** Needs root, with the right to create namespaces, which a container's root may lack. */
    public static void root() {
        programs("unshare", "setpriv");
        try (Child probe = Child.start("unshare", Child.builder(List.of("unshare", "--net", "--mount", "true")))) {
            that(probe.awaitExit() == 0, "root, to create namespaces");
        }
    }

    /** Needs each of {@code names} on the PATH. */
    public static void programs(String... names) {
        String[] directories = System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1);
        for (String name : names) {
            that(
                    Stream.of(directories).anyMatch(directory -> Files.isExecutable(Path.of(directory, name))),
                    "the program " + name);
        }
    }

    /** Needs {@code what}, which is there if {@code present}. */
    public static void that(boolean present, String what) {
        if (present) {
            return;
        }
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError("this test needs " + what + ", and may not be skipped when CI=true");
        }
        throw new TestAbortedException("this test needs " + what);
    }
}
