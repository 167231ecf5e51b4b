package io.pgas.cli.internal.syntax;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/** A command's options and operands, and their help. Options end at the first operand, so a program's own pass through, unless the command takes just one. */
public final class Syntax {
    static final String HELP = "--help";

    private final String name;
    private final List<String> description;
    private final Options options = new Options();
    private final Map<String, String> entries = new LinkedHashMap<>();
    private final StringBuilder synopsis = new StringBuilder();
    private int mostOperands;

    /** Takes the words that start the command, such as {@code pgas run}, and sentences of which the first sums it up. */
    public Syntax(String name, String... description) {
        this.name = name;
        this.description = List.of(description);
        options.addOption("h", "help", false, "");
    }

    public String name() {
        return name;
    }

    public String summary() {
        return description.getFirst();
    }

    /** Adds an option in a form such as {@code --json}, {@code -n N} or {@code -cp, --class-path PATH}. */
    public Syntax option(String form, String help) {
        Option.Builder option = Option.builder();
        for (String word : form.split(",? ", -1)) {
            if (word.startsWith("--")) {
                option.longOpt(word.substring(2));
            } else if (word.startsWith("-")) {
                option.option(word.substring(1));
                if (word.length() > 2) {
                    // The parser takes -cp=PATH only for a long option.
                    options.addOption(
                            Option.builder().longOpt(word.substring(1)).hasArg().get());
                }
            } else {
                option.hasArg();
            }
        }
        options.addOption(option.get());
        return describe(form, " [" + form.replace(", ", "|") + "]", help);
    }

    /** Adds an option whose value is joined to its letter, as in {@code -J-Xmx2g}. */
    public Syntax joinedOption(char letter, String label, String help) {
        options.addOption(Option.builder(String.valueOf(letter))
                .numberOfArgs(2)
                .optionalArg(true)
                .get());
        return describe("-" + letter + label, " [-" + letter + label + "]...", help);
    }

    /** Adds an operand in a form such as {@code PROGRAM}, {@code [FILE]} or {@code [ARGS...]}. */
    public Syntax operand(String form, String help) {
        mostOperands = form.contains("...") ? Integer.MAX_VALUE : mostOperands + 1;
        return describe(form, " " + form, help);
    }

    /** Adds a row to the help. */
    public Syntax note(String term, String help) {
        return describe(term, "", help);
    }

    /** Throws a {@link UsageException} if the words do not fit. */
    public Arguments parse(List<String> words) {
        boolean stopsAtOperand = mostOperands != 1;
        CommandLine line;
        try {
            line = DefaultParser.builder()
                    .setAllowPartialMatching(false)
                    .setStripLeadingAndTrailingQuotes(false)
                    .get()
                    .parse(options, words.toArray(String[]::new), stopsAtOperand);
        } catch (UnrecognizedOptionException unknown) {
            throw new UsageException("unknown option " + unknown.getOption());
        } catch (ParseException mistake) {
            throw new UsageException(String.valueOf(mistake.getMessage()));
        }
        List<String> operands = line.getArgList();
        if (stopsAtOperand && !operands.isEmpty()) {
            // The parser takes an unknown option for the first operand.
            int first = words.size() - operands.size();
            boolean escaped = first > 0 && words.get(first - 1).equals("--");
            UsageException.unless(escaped || !words.get(first).startsWith("-"), "unknown option " + words.get(first));
        }
        if (operands.size() > mostOperands) {
            throw new UsageException("unexpected argument '" + operands.get(mostOperands) + "'");
        }
        return new Arguments(line);
    }

    String help() {
        StringBuilder help = new StringBuilder("Usage: " + name + synopsis + "\n");
        description.forEach(sentence -> help.append(sentence).append('\n'));
        int width = entries.keySet().stream().mapToInt(String::length).max().orElse(0) + 2;
        entries.forEach((term, text) -> help.append("  " + term + " ".repeat(width - term.length()) + text + "\n"));
        return help.toString();
    }

    private Syntax describe(String term, String usage, String help) {
        entries.put(term, help);
        synopsis.append(usage);
        return this;
    }
}
