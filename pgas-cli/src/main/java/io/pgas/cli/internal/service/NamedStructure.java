package io.pgas.cli.internal.service;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Registration;
import io.pgas.internal.route.Cluster;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the structure that a command names, and creates none. */
final class NamedStructure {
    private static final int MOST_SUGGESTIONS = 5;

    private NamedStructure() {}

    static String operand(Arguments arguments) {
        UsageException.unless(
                !arguments.operands().isEmpty()
                        && !arguments.operands().getFirst().isEmpty(),
                "no NAME is given");
        return arguments.operands().getFirst();
    }

    /** Returns a registration that is live, or that somebody has begun to destroy. */
    static Registration find(Cluster cluster, String name) {
        Registration found = Inventory.lookUp(cluster, name);
        if (found == null) {
            throw new PgasException("there is no structure " + quote(name) + "; " + advice(cluster, name));
        }
        if (found.stage().isRestoring()) {
            throw new PgasException(quote(name) + " is being restored from a backup; wait for 'pgas restore' to"
                    + " finish, or if that was killed run 'pgas restore --abandon'");
        }
        return found;
    }

    /** Returns the names that differ by a few typing errors or by case, or that contain this one; the nearest first. */
    static List<String> near(String name, List<String> names) {
        String wanted = name.toLowerCase(Locale.ROOT);
        record Candidate(String name, int distance, boolean contains) {}
        return names.stream()
                .map(each -> {
                    String lower = each.toLowerCase(Locale.ROOT);
                    return new Candidate(each, distance(wanted, lower), lower.contains(wanted));
                })
                .filter(each -> each.contains || each.distance <= Math.max(2, wanted.length() / 3))
                .sorted(Comparator.comparingInt(Candidate::distance))
                .limit(MOST_SUGGESTIONS)
                .map(Candidate::name)
                .toList();
    }

    private static String advice(Cluster cluster, String name) {
        List<String> near = List.of();
        try {
            near = near(
                    name,
                    Inventory.names(cluster).stream()
                            .map(each -> each.descriptor().name())
                            .toList());
        } catch (RankUnavailableException _) {
            // It is still certain that the name is unknown.
        }
        return near.isEmpty()
                ? "'pgas status' lists those that there are"
                : "did you mean "
                        + String.join(
                                " or ", near.stream().map(NamedStructure::quote).toList()) + "?";
    }

    /** The Levenshtein distance. */
    private static int distance(String first, String second) {
        int[] row = IntStream.rangeClosed(0, second.length()).toArray();
        for (int i = 1; i <= first.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= second.length(); j++) {
                int replaced = diagonal + (first.charAt(i - 1) == second.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, 1 + Math.min(row[j], row[j - 1]));
            }
        }
        return row[second.length()];
    }

    private static String quote(String name) {
        return "\"" + Tables.printable(name) + "\"";
    }
}
