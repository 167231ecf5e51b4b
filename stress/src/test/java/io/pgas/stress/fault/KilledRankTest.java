package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.pgas.GlobalPtr;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.stress.peer.Party;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

@Tag("processes")
class KilledRankTest {
    /** On two hosts the victim has both a mapped peer and Aeron peers; rank 0 is also the one that closing waits for. */
    static final List<Arguments> VICTIMS =
            List.of(arguments(Layout.SHM, 1), arguments(Layout.AERON, 3), arguments(Layout.hosts(2), 0));

    @ParameterizedTest
    @FieldSource("VICTIMS")
    void pendingAndLaterCallsNameItWithinASecondAndTheOthersGoOnAndClose(Layout layout, int victim) {
        int[] survivors = IntStream.range(0, 4).filter(rank -> rank != victim).toArray();
        try (Ranks ranks = new Ranks(4, layout).env("PGAS_TIMEOUT", "1h")) {
            ranks.program(Survivor.class, Integer.toString(victim)).startAll();
            ranks.awaitLineFromAll("ready");
            // Once it is stopped, every call to it over Aeron stays pending.
            ranks.rank(victim).pause();
            long beforeKill = System.nanoTime();
            ranks.rank(victim).kill();
            long dead = System.nanoTime();

            for (int rank : survivors) {
                long failed = Long.parseLong(ranks.rank(rank).awaitLine("failed"));
                assertTrue(failed > beforeKill, "rank " + rank + " gave up on a rank that was alive");
                Duration delay = Duration.ofNanos(failed - dead);
                assertTrue(delay.toMillis() < 1000, "rank " + rank + " noticed after " + delay);
            }
            ranks.awaitSuccess(survivors);
            assertEquals(List.of(), ranks.heaps().contents());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void aRankKilledBeforeFirstContactIsNamedAndNothingIsApplied(RouteKind route) {
        try (Party party = Party.withTimeout(route, Duration.ofHours(1))) {
            GlobalPtr word = party.peer().attach(8);
            party.peer().process().kill();
            RankUnavailableException failure = assertThrows(
                    RankUnavailableException.class, () -> party.pgas().memory().putLong(word, 1));
            assertEquals(1, failure.rank());
            assertEquals(RankUnavailableException.Outcome.NOT_APPLIED, failure.outcome());
            party.pgas().close();
        }
    }
}
