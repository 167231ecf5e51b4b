package io.pgas.cli.internal.doctor;

import java.util.List;
import java.util.Set;

/** Checks the JVM that the script chose, which is the one that ranks get. */
final class JavaChecks {
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
    private static final String OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    private JavaChecks() {}

    static List<Finding> all() {
        return List.of(system(), jdk(), options());
    }

    private static Finding system() {
        String architecture = System.getProperty("os.arch");
        String system = System.getProperty("os.name") + " " + System.getProperty("os.version") + " on " + architecture;
        return system.startsWith("Linux") && Set.of("amd64", "aarch64").contains(architecture)
                ? Finding.ok("system", system + ", " + Runtime.getRuntime().availableProcessors() + " processors")
                : Finding.fail("system", system + " is not supported", "use Linux on x86-64 or AArch64");
    }

    private static Finding jdk() {
        String jdk = Runtime.version() + " in " + System.getProperty("java.home");
        return ModuleLayer.boot().findModule("jdk.compiler").isPresent()
                ? Finding.ok("JDK", jdk)
                : Finding.warn(
                        "JDK", jdk + " has no compiler, so .java files cannot run", "set JAVA_HOME to a full JDK");
    }

    private static Finding options() {
        Module own = JavaChecks.class.getModule();
        if (!own.isNativeAccessEnabled()) {
            return Finding.fail("JVM options", "native access is not enabled", "add " + NATIVE_ACCESS);
        }
        if (!Object.class.getModule().isOpen("jdk.internal.misc", own)) {
            return Finding.warn("JVM options", "Aeron cannot start", "add " + OPENS);
        }
        return Finding.ok(
                "JVM options", NATIVE_ACCESS + " " + OPENS + " (pgas passes them; plain java needs them too)");
    }
}
