package io.pgas.samples;

/** The command line of a sample whose only option is a number. */
final class NumberOption {
    private NumberOption() {}

    /** Returns the value of {@code name}, from 1 to {@code most}, or {@code usual} without it. Anything else exits with status 2. */
    static int parse(String[] arguments, String name, int usual, int most) {
        if (arguments.length == 0) {
            return usual;
        }
        boolean wellFormed = arguments.length == 2 && arguments[0].equals(name) && arguments[1].matches("\\d{1,9}");
        int value = wellFormed ? Integer.parseInt(arguments[1]) : 0;
        if (value < 1 || value > most) {
            System.err.printf(
                    "cannot use %s; the only option is %s N, with N from 1 to %d%n",
                    String.join(" ", arguments), name, most);
            System.exit(2);
        }
        return value;
    }
}
