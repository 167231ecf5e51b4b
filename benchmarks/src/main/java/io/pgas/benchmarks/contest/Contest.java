package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.contest.Row.Entrant;
import io.pgas.benchmarks.report.RowResult;
import io.pgas.benchmarks.report.Sample;
import io.pgas.benchmarks.report.Score;
import io.pgas.benchmarks.report.Score.Cause;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Plays rows. A deployment starts when a row first needs it, and stays warm until no row that is still to come does. */
public final class Contest {
    /**
     * How long everything takes.
     *
     * @param warming the most that a deployment may warm up for its first row; for each later one it gets half
     */
    public record Pace(int rounds, Duration round, Duration warming) {}

    private interface Turn {
        void take(ProcessGroup group) throws IOException, InterruptedException;
    }

    private final Site site;
    private final Pace pace;
    private final Predicate<String> chosen;
    private final Consumer<String> progress;
    private final Map<Deployment, ProcessGroup> groups = new HashMap<>();

    /** Takes a test for the contestants that play, and where to say what is going on. */
    public Contest(Site site, Pace pace, Predicate<String> chosen, Consumer<String> progress) {
        this.site = site;
        this.pace = pace;
        this.chosen = chosen;
        this.progress = progress;
    }

    /**
     * Plays a row, and then ends the deployments that none of the {@code later} rows has. A deployment that fails is only noted.
     */
    public RowResult play(Row row, List<Row> later) throws IOException, InterruptedException {
        long start = System.nanoTime();
        Map<Entrant, Score> absent = new HashMap<>();
        Map<Entrant, List<Sample>> samples = new HashMap<>();
        for (Entrant entrant : row.entrants()) {
            if (!chosen.test(entrant.deployment().contestant())) {
                absent.put(entrant, absence(entrant, Cause.NOT_CHOSEN, "left out by --only"));
            } else {
                entrant.deployment()
                        .lack()
                        .ifPresent(lack -> absent.put(entrant, absence(entrant, Cause.NOT_INSTALLED, lack)));
            }
            samples.put(entrant, new ArrayList<>());
            Duration warming =
                    groups.containsKey(entrant.deployment()) ? pace.warming().dividedBy(2) : pace.warming();
            giveTurn(entrant, absent, group -> {
                long warmingStart = System.nanoTime();
                entrant.work().warm(group, warming);
                progress.accept(String.format(
                        Locale.ROOT,
                        "%s: %s warmed in %.1f s",
                        row.name(),
                        entrant.label(),
                        secondsSince(warmingStart)));
            });
        }
        List<Entrant> order = new ArrayList<>(row.entrants());
        for (int round = 0; round < pace.rounds(); round++) {
            for (Entrant entrant : order) {
                List<Sample> own = samples.getOrDefault(entrant, List.of());
                giveTurn(entrant, absent, group -> own.add(entrant.work().play(group, pace.round())));
            }
            // So that nobody always follows the same rival, and a drift in the machine's speed favours nobody.
            Collections.reverse(order);
        }
        for (Deployment deployment : List.copyOf(groups.keySet())) {
            if (later.stream()
                    .flatMap(next -> next.entrants().stream())
                    .noneMatch(entrant -> deployment.equals(entrant.deployment()))) {
                dismiss(deployment);
            }
        }
        List<Score> scores = row.entrants().stream()
                .map(entrant -> absent.getOrDefault(
                        entrant,
                        Score.of(
                                entrant.deployment().contestant(),
                                entrant.label(),
                                samples.getOrDefault(entrant, List.of()))))
                .toList();
        return new RowResult(row.name(), row.title(), row.unit(), scores, row.targets(), secondsSince(start));
    }

    private void giveTurn(Entrant entrant, Map<Entrant, Score> absent, Turn turn)
            throws IOException, InterruptedException {
        if (absent.containsKey(entrant)) {
            return;
        }
        try {
            ProcessGroup group = groups.get(entrant.deployment());
            if (group == null) {
                group = site.newProcessGroup();
                groups.put(entrant.deployment(), group);
                entrant.deployment().launch(group);
            }
            group.beginTurn();
            turn.take(group);
            group.endTurn();
        } catch (IOException failure) {
            site.requireOpen();
            absent.put(entrant, absence(entrant, Cause.FAILED, String.valueOf(failure.getMessage())));
            dismiss(entrant.deployment());
        }
    }

    private void dismiss(Deployment deployment) throws IOException {
        ProcessGroup group = groups.remove(deployment);
        if (group != null) {
            group.close();
        }
    }

    private static Score absence(Entrant entrant, Cause cause, String detail) {
        return Score.absent(entrant.deployment().contestant(), entrant.label(), cause, detail);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
