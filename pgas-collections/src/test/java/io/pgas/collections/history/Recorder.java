package io.pgas.collections.history;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.RouteKind;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.history.Journal;
import io.pgas.testing.history.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A service of three {@link Caller}s, which reach rank 0 by the own, the mapped and the Aeron route. */
final class Recorder implements AutoCloseable {
    private static final List<RouteKind> ROUTES = List.of(RouteKind.OWN, RouteKind.MAPPED, RouteKind.AERON);

    /** How many calls the slowest caller makes before a kill, and again after it. */
    private static final long CALLS = Long.getLong("pgas.history.calls", 200);

    private final Ranks ranks = new Ranks(ROUTES.size(), Layout.hosts(2)).env("PGAS_MODE", "service");

    void start() {
        ranks.program(Caller.class).startAll();
        assertEquals(ROUTES.stream().map(RouteKind::name).toList(), ranks.awaitLineFromAll("route"));
    }

    /** Returns a history of the three ranks on a fresh structure. */
    List<Operation> record(Subject subject) {
        try (Round round = new Round(subject)) {
            round.startRanks();
            return round.finish();
        }
    }

    /** Likewise, with a client as the fourth caller, which is killed halfway and in a call. */
    List<Operation> recordWithDeath(Subject subject, RouteKind clientsRoute) {
        try (Round round = new Round(subject);
                Child client = ranks.program(Caller.class)
                        .without("PGAS_HOSTS")
                        .env("PGAS_TRANSPORT", clientsRoute == RouteKind.AERON ? "aeron" : "shm")
                        .startClient("client")) {
            assertEquals(clientsRoute.name(), client.awaitLine("route"));
            Journal journal = round.start("race", client, clientsRoute);
            round.startRanks();
            round.awaitCalls();
            Await.until(() -> stopsInCall(client, journal), client::transcript);
            client.kill();
            return round.finish();
        }
    }

    @Override
    public void close() {
        ranks.close();
    }

    /** Leaves the client stopped if it is in a call, or will never be in one again. */
    private static boolean stopsInCall(Child client, Journal journal) {
        client.pause();
        if (journal.isInCall() || journal.completed() == Journal.CAPACITY) {
            return true;
        }
        client.resume();
        return false;
    }

    private static String ask(Child caller, String command) {
        caller.send(command);
        return caller.awaitLine("done");
    }

    private record Source(RouteKind route, Journal journal) {}

    private final class Round implements AutoCloseable {
        private final Subject subject;
        private final String segment = ask(ranks.rank(0), "attach");
        private final Scratch files = Scratch.onDisk();
        private final List<Source> sources = new ArrayList<>();
        private final List<Journal> ranksJournals = new ArrayList<>();

        Round(Subject subject) {
            this.subject = subject;
        }

        Journal start(String command, Child caller, RouteKind route) {
            Path file = files.path().resolve("journal-" + sources.size());
            Journal journal = new Journal(file);
            sources.add(new Source(route, journal));
            ask(caller, command + " " + subject + " " + segment + " " + file);
            return journal;
        }

        /** Starts the slowest first, so that the others' journals do not fill before it has begun. */
        void startRanks() {
            for (int rank = ROUTES.size() - 1; rank >= 0; rank--) {
                ranksJournals.add(start("race", ranks.rank(rank), ROUTES.get(rank)));
            }
        }

        void awaitCalls() {
            List<Long> goals = ranksJournals.stream()
                    .map(journal -> Math.min(Journal.CAPACITY, journal.completed() + CALLS))
                    .toList();
            for (int index = 0; index < goals.size(); index++) {
                Journal journal = ranksJournals.get(index);
                long goal = goals.get(index);
                Await.until(() -> journal.completed() >= goal, () -> "every rank goes on\n" + ranks.transcript());
            }
        }

        List<Operation> finish() {
            awaitCalls();
            ranks.sendToAll("rest");
            ranks.awaitLineFromAll("done");
            start("inspect", ranks.rank(0), RouteKind.OWN);
            return sources.stream()
                    .flatMap(source -> source.journal().operations(source.route()).stream())
                    .toList();
        }

        @Override
        public void close() {
            sources.forEach(source -> source.journal().close());
            files.close();
        }
    }
}
