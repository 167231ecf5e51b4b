package io.pgas.cli.internal;

import io.pgas.cli.internal.launch.JobSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code run -n N [-cp PATH] PROGRAM [ARGS]} without picocli, whose classes are too old to archive and take longer to
 * prepare than the rest of the launcher. Every other form, and every mistake, is left to {@link RunCommand}.
 */
final class PlainRun {
    private PlainRun() {}

    static @Nullable JobSpec parse(List<String> words) {
        if (words.size() < 4
                || !words.subList(0, 2).equals(List.of("run", "-n"))
                || !words.get(2).matches("[1-9][0-9]{0,2}")) {
            return null;
        }
        boolean hasPath = words.size() > 5 && words.get(3).equals("-cp");
        String path = hasPath ? words.get(4) : "";
        int program = hasPath ? 5 : 3;
        if (path.startsWith("-") || words.get(program).startsWith("-")) {
            return null;
        }
        List<String> arguments = words.subList(program + 1, words.size());
        return new JobSpec(Integer.parseInt(words.get(2)), Map.of(), path, List.of(), words.get(program), arguments);
    }
}
