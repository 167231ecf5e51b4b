package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Team;
import io.pgas.Window;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank dies while its threads are in the collectives of several teams. */
class KilledTeamMemberTest {
    private static final int VICTIM = 1;

    static final class Member {
        static void main() {
            try (Pgas pgas = Pgas.join();
                    Team survivors = pgas.split(pgas.rank() == VICTIM ? 1 : 0, 0)) {
                int size = pgas.size();
                int length = 20_000 * size;
                List<Consumer<Team>> calls = List.of(
                        Team::barrier,
                        team -> team.allReduce(Reduction.SUM, Span.of(new double[length])),
                        team -> team.scan(Reduction.MAX, Span.of(new int[length])),
                        team -> team.allToAll(Span.of(new long[length]), Span.of(new long[length])));
                // The victim has another number in each.
                List<Team> teams = IntStream.range(0, calls.size())
                        .mapToObj(shift -> pgas.split(0, (pgas.rank() + shift) % size))
                        .toList();
                Window window = pgas.createWindow(8);
                if (pgas.rank() == VICTIM) {
                    window.lock(0);
                } else {
                    window.post(VICTIM);
                }
                AtomicInteger starting = new AtomicInteger(calls.size());
                Threads.runAll(Thread.ofPlatform(), calls.size(), index -> {
                    Runnable call = () -> calls.get(index).accept(teams.get(index));
                    call.run();
                    if (starting.decrementAndGet() == 0) {
                        IO.println("ready");
                    }
                    assertNamesVictim(() -> {
                        while (true) {
                            call.run();
                        }
                    });
                    assertNamesVictim(call);
                });
                assertNamesVictim(() -> window.start(VICTIM));
                assertNamesVictim(() -> {
                    while (!window.testCompletion()) {
                        Thread.onSpinWait();
                    }
                });
                assertNamesVictim(() -> {
                    while (!window.tryLock(0)) {
                        Thread.onSpinWait();
                    }
                });
                // Nobody has closed a team or a rank so far, which would have ended the others' waits too.
                assertEquals(size - 1, survivors.allReduce(Reduction.SUM, 1));
                teams.forEach(Team::close);
            }
        }

        private static void assertNamesVictim(Runnable call) {
            RankUnavailableException failure = assertThrows(RankUnavailableException.class, call::run);
            assertEquals(VICTIM, failure.rank(), failure.getMessage());
        }
    }

    @Tag("processes")
    @Test
    void mappedMembersNameItAndATeamWithoutItGoesOn() {
        kill(4, Layout.SHM);
    }

    @Tag("processes")
    @Tag("slow")
    @Test
    void soDoMembersOverAeron() {
        kill(5, Layout.AERON);
    }

    private static void kill(int size, Layout layout) {
        try (Ranks ranks = new Ranks(size, layout).env("PGAS_TIMEOUT", "1h")) {
            ranks.program(Member.class).startAll();
            ranks.awaitLineFromAll("ready");
            ranks.rank(VICTIM).kill();
            ranks.awaitSuccess(
                    IntStream.range(0, size).filter(rank -> rank != VICTIM).toArray());
        }
    }
}
