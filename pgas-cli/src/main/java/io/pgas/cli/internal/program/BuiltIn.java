package io.pgas.cli.internal.program;

import java.util.ArrayList;
import java.util.List;

/** A program that the command knows by name. */
public record BuiltIn(String name, String mainClass, String summary) {
    private static final List<String> INDEXES =
            List.of("/io/pgas/samples/index.txt", "/io/pgas/cli/internal/index.txt");

    /** Returns every one, in the order of the indexes. */
    public static List<BuiltIn> all() {
        List<BuiltIn> programs = new ArrayList<>();
        for (String index : INDEXES) {
            for (String line : Resources.text(index).split("\n", -1)) {
                if (!line.isBlank() && !line.startsWith("#")) {
                    String[] fields = line.strip().split(" +", 3);
                    programs.add(new BuiltIn(fields[0], fields[1], fields[2]));
                }
            }
        }
        return programs;
    }
}
