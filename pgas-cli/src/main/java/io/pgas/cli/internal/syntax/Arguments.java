package io.pgas.cli.internal.syntax;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;

/** A command line that fits its {@link Syntax}. Options are named as users type them, dashes included. */
public final class Arguments {
    private final CommandLine line;

    Arguments(CommandLine line) {
        this.line = line;
    }

    public boolean has(String option) {
        return line.hasOption(option);
    }

    public @Nullable String value(String option) {
        List<String> values = values(option);
        UsageException.unless(values.size() <= 1, option + " is given more than once");
        return values.isEmpty() ? null : values.getFirst();
    }

    public String value(String option, String fallback) {
        String value = value(option);
        return value == null ? fallback : value;
    }

    public int number(String option, int fallback) {
        String value = value(option);
        try {
            return value == null ? fallback : Integer.parseInt(value);
        } catch (NumberFormatException malformed) {
            throw new UsageException(option + " takes a whole number, not '" + value + "'");
        }
    }

    /** Returns the value of each occurrence of an option. */
    public List<String> values(String option) {
        String name = option.replaceFirst("^--?", "");
        List<String> values = new ArrayList<>();
        for (Option given : line.getOptions()) {
            if (name.equals(given.getOpt()) || name.equals(given.getLongOpt())) {
                // The parser splits a JVM option at its first equals sign.
                values.add(String.join("=", given.getValuesList()));
            }
        }
        return values;
    }

    /** Returns the words from the first that is no option. */
    public List<String> operands() {
        return line.getArgList();
    }
}
