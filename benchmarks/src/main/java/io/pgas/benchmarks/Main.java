package io.pgas.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** The command behind {@code benchmarks/run}. It exits with 1 if a target is missed, and 2 on an unknown name. */
public final class Main {
    private static final List<Suite> SUITES = List.of(
            new WordSuite("fetch-add", "fetch-add on each route, beside a raw add and a bare Aeron echo", "fetchAdd"),
            new WordSuite("words", "every word operation on each route, beside the same baselines", ".*"),
            new IdleSuite());
    private static final List<String> DEFAULT_NAMES = List.of("words", "idle");

    private Main() {}

    /** Takes the names of the suites to run. */
    public static void main(String[] arguments) throws Exception {
        List<String> names = arguments.length == 0 ? DEFAULT_NAMES : List.of(arguments);
        if (names.contains("--help")) {
            System.out.print(usage());
            return;
        }
        List<Suite> chosen = names.stream().map(Main::suite).toList();
        List<Figure> figures = new ArrayList<>();
        for (Suite suite : chosen) {
            figures.addAll(suite.run());
        }
        System.out.println();
        figures.forEach(System.out::println);
        System.exit(figures.stream().allMatch(Figure::holds) ? 0 : 1);
    }

    private static Suite suite(String name) {
        for (Suite suite : SUITES) {
            if (suite.name().equals(name)) {
                return suite;
            }
        }
        System.err.print("there is no benchmark named " + name + "\n" + usage());
        System.exit(2);
        throw new AssertionError("exit returned");
    }

    private static String usage() {
        StringBuilder text = new StringBuilder(
                "usage: benchmarks/run [NAME...]    default: " + String.join(" ", DEFAULT_NAMES) + "\n");
        SUITES.forEach(suite -> text.append("  %-10s %s\n".formatted(suite.name(), suite.description())));
        return text.toString();
    }
}
