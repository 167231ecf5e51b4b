package io.pgas.cli.internal.launch;

import java.util.List;
import java.util.Map;

/**
 * What the user asked to run.
 *
 * @param settings environment variables for every rank, over the launcher's own
 * @param classPath the program's own class path, as the user wrote it
 */
public record JobSpec(
        int size,
        Map<String, String> settings,
        String classPath,
        List<String> jvmOptions,
        String program,
        List<String> arguments) {}
