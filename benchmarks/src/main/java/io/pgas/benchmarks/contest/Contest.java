package io.pgas.benchmarks.contest;

import io.pgas.benchmarks.contest.Row.Entry;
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

/** Plays rows. A team starts when a row first needs it, and stays warm until no row that is still to come does. */
public final class Contest {
    /**
     * How long everything takes.
     *
     * @param warming the most that a team may warm up for its first row; for each later one it gets half
     */
    public record Pace(int rounds, Duration round, Duration warming) {}

    private interface Turn {
        void take(Squad squad) throws IOException, InterruptedException;
    }

    private final Site site;
    private final Pace pace;
    private final Predicate<String> chosen;
    private final Consumer<String> progress;
    private final Map<Team, Squad> squads = new HashMap<>();

    /** Takes a test for the contestants that play, and where to say what is going on. */
    public Contest(Site site, Pace pace, Predicate<String> chosen, Consumer<String> progress) {
        this.site = site;
        this.pace = pace;
        this.chosen = chosen;
        this.progress = progress;
    }

    /** Plays a row, and then ends the teams that none of the {@code later} rows has. A team that fails is only noted. */
    public RowResult play(Row row, List<Row> later) throws IOException, InterruptedException {
        long start = System.nanoTime();
        Map<Entry, Score> absent = new HashMap<>();
        Map<Entry, List<Sample>> samples = new HashMap<>();
        for (Entry entry : row.entries()) {
            if (!chosen.test(entry.team().contestant())) {
                absent.put(entry, absence(entry, Cause.NOT_CHOSEN, "left out by --only"));
            } else {
                entry.team().lack().ifPresent(lack -> absent.put(entry, absence(entry, Cause.NOT_INSTALLED, lack)));
            }
            samples.put(entry, new ArrayList<>());
            Duration warming = squads.containsKey(entry.team()) ? pace.warming().dividedBy(2) : pace.warming();
            giveTurn(entry, absent, squad -> {
                long warmingStart = System.nanoTime();
                entry.work().warm(squad, warming);
                progress.accept(String.format(
                        Locale.ROOT, "%s: %s warmed in %.1f s", row.name(), entry.label(), secondsSince(warmingStart)));
            });
        }
        List<Entry> order = new ArrayList<>(row.entries());
        for (int round = 0; round < pace.rounds(); round++) {
            for (Entry entry : order) {
                List<Sample> own = samples.getOrDefault(entry, List.of());
                giveTurn(entry, absent, squad -> own.add(entry.work().play(squad, pace.round())));
            }
            // So that nobody always follows the same rival, and a drift in the machine's speed favours nobody.
            Collections.reverse(order);
        }
        for (Team team : List.copyOf(squads.keySet())) {
            if (later.stream().flatMap(next -> next.entries().stream()).noneMatch(entry -> team.equals(entry.team()))) {
                dismiss(team);
            }
        }
        List<Score> scores = row.entries().stream()
                .map(entry -> absent.getOrDefault(
                        entry,
                        Score.of(entry.team().contestant(), entry.label(), samples.getOrDefault(entry, List.of()))))
                .toList();
        return new RowResult(row.name(), row.title(), row.unit(), scores, row.targets(), secondsSince(start));
    }

    private void giveTurn(Entry entry, Map<Entry, Score> absent, Turn turn) throws IOException, InterruptedException {
        if (absent.containsKey(entry)) {
            return;
        }
        try {
            Squad squad = squads.get(entry.team());
            if (squad == null) {
                squad = site.newSquad();
                squads.put(entry.team(), squad);
                entry.team().launch(squad);
            }
            squad.beginTurn();
            turn.take(squad);
            squad.endTurn();
        } catch (IOException failure) {
            site.requireOpen();
            absent.put(entry, absence(entry, Cause.FAILED, String.valueOf(failure.getMessage())));
            dismiss(entry.team());
        }
    }

    private void dismiss(Team team) throws IOException {
        Squad squad = squads.remove(team);
        if (squad != null) {
            squad.close();
        }
    }

    private static Score absence(Entry entry, Cause cause, String detail) {
        return Score.absent(entry.team().contestant(), entry.label(), cause, detail);
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }
}
