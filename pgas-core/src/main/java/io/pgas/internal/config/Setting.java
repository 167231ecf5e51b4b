package io.pgas.internal.config;

import io.pgas.PgasException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The settings by name. */
public enum Setting {
    MODE,
    CLUSTER,
    RANK,
    SIZE,
    DIR,
    TRANSPORT,
    HOSTS,
    SEEDS,
    BIND,
    ADVERTISE,
    SECRET_FILE,
    ALLOW_INSECURE,
    TIMEOUT,
    HEAP_LIMIT,
    ACCEPT_LOSS,
    JMX,
    MTU,
    DEDICATED_THREAD,
    COPIES;

    /** Names a properties file, which the other variables override. */
    public static final String FILE_VARIABLE = "PGAS_CONFIG_FILE";

    private static final String PREFIX = "PGAS_";

    /** The launcher's own variables, and those that Kubernetes sets for a Service whose name starts with pgas. */
    private static final String NOT_SETTINGS = "PGAS_(JAVA_.*|(.*_)?(SERVICE_HOST|SERVICE_PORT(_.*)?|PORT(_\\d+_.*)?))";

    /** Returns the name of the environment variable. */
    public String variable() {
        return PREFIX + name();
    }

    /** Returns the settings that the user gave, and beneath them the launcher's. */
    public static Map<Setting, String> fromEnvironment(Map<String, String> environment) {
        Map<Setting, String> values = givenIn(environment);
        LauncherSettings.complete(values, Map.of(), environment);
        return values;
    }

    /** Picks the user's settings out of an environment. An empty value counts as unset; an unknown PGAS_ name is an error. */
    public static Map<Setting, String> givenIn(Map<String, String> environment) {
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        String file = environment.getOrDefault(FILE_VARIABLE, "").strip();
        if (!file.isEmpty()) {
            values.putAll(SettingsFile.read(path(FILE_VARIABLE, file)));
        }
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            String name = variable.getKey();
            if (name.startsWith(PREFIX)
                    && !name.equals(FILE_VARIABLE)
                    && !variable.getValue().isBlank()) {
                try {
                    values.put(
                            valueOf(name.substring(PREFIX.length())),
                            variable.getValue().strip());
                } catch (IllegalArgumentException unknown) {
                    if (!Pattern.matches(NOT_SETTINGS, name)) {
                        throw new PgasException(name + " is not a setting; unset it, or use one of "
                                + Arrays.stream(values()).map(Setting::variable).toList());
                    }
                }
            }
        }
        return values;
    }

    /** Refuses this setting in a process that was given no rank, and would become a cluster of one. */
    public PgasException needsRank() {
        return new PgasException(
                variable() + " speaks of other ranks, but PGAS_RANK is not set; set PGAS_RANK=client to"
                        + " use a service, or PGAS_RANK and PGAS_SIZE to be one of the ranks");
    }

    static Path path(String variable, String text) {
        if (text.startsWith("\"") || text.startsWith("'") || text.startsWith("~/")) {
            throw new PgasException(variable + " is " + text + ", but only a shell takes off quotes or expands ~;"
                    + " give the plain path, or start it with ./ if that is its name");
        }
        // The JVM puts U+FFFD for bytes that are not of its locale, which would name another directory.
        boolean garbled = (text.startsWith("/") ? text : System.getProperty("user.dir") + text).contains("\uFFFD");
        try {
            if (!garbled) {
                return Path.of(text).toAbsolutePath();
            }
        } catch (InvalidPathException unnameable) {
            // Refused below.
        }
        throw new PgasException(variable + " is '" + text + "', which is no path in this locale's encoding, "
                + System.getProperty("sun.jnu.encoding")
                + "; set LC_ALL to a locale that can name it, such as C.UTF-8");
    }

    PgasException refuse(String value, String expected) {
        return new PgasException(variable() + " is '" + value + "', but must be " + expected);
    }
}
