package io.pgas.samples;

import java.util.List;
import java.util.stream.Collectors;

/** An option of a sample whose options are all numbers: its name, its value if it is not given, and its greatest value. */
record NumberOption(String name, int usual, int most) {
    /** Returns the value of a sample's only option. */
    static int parse(String[] arguments, String name, int usual, int most) {
        return parse(arguments, List.of(new NumberOption(name, usual, most)))[0];
    }

    /** Returns the value of each option, from 1 to its greatest. Anything else exits with status 2. */
    static int[] parse(String[] arguments, List<NumberOption> options) {
        int[] values = options.stream().mapToInt(NumberOption::usual).toArray();
        List<String> names = options.stream().map(NumberOption::name).toList();
        for (int at = 0; at < arguments.length; at += 2) {
            int option = names.indexOf(arguments[at]);
            boolean wellFormed = option >= 0 && at + 1 < arguments.length && arguments[at + 1].matches("\\d{1,9}");
            int value = wellFormed ? Integer.parseInt(arguments[at + 1]) : 0;
            if (value < 1 || value > options.get(option).most) {
                System.err.printf(
                        "cannot use %s; the only %s %s%n",
                        String.join(" ", arguments),
                        options.size() == 1 ? "option is" : "options are",
                        options.stream()
                                .map(each -> each.name + " N, with N from 1 to " + each.most)
                                .collect(Collectors.joining(", and ")));
                System.exit(2);
            }
            values[option] = value;
        }
        return values;
    }
}
