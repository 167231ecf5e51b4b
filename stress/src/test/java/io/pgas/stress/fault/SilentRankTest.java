package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.stress.peer.Party;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank on the same host that is alive, but stopped for longer than the timeout. */
@Tag("processes")
@Tag("slow")
class SilentRankTest {
    @Test
    void aCallThatRanIntoTheDeadlineHasAnUnknownOutcomeAndNeverLandsAfterALaterOne() {
        try (Party party = Party.withTimeout(RouteKind.AERON, Duration.ofSeconds(2))) {
            GlobalMemory memory = party.pgas().memory();
            GlobalPtr word = party.peer().attach(8);
            memory.getLong(word);
            party.peer().process().pause();
            RankUnavailableException failure =
                    assertThrows(RankUnavailableException.class, () -> memory.getAndAddLong(word, 1));
            assertEquals(RankUnavailableException.Outcome.UNKNOWN, failure.outcome());

            party.peer().process().resume();
            long applied = memory.getAndSetLong(word, 100);
            assertTrue(applied == 0 || applied == 1, "it was applied " + applied + " times");
            assertEquals("100", party.peer().ask("add", word.bits(), 0));
        }
    }

    @Test
    void aCollectiveWhoseMessageDidNotGetThroughFailsOnBothSides() {
        try (Party party = Party.withTimeout(RouteKind.AERON, Duration.ofMillis(300))) {
            party.peer().process().pause();
            RankUnavailableException failure = assertThrows(RankUnavailableException.class, party.pgas()::barrier);
            assertEquals(1, failure.rank());
            assertTrue(failure.getMessage().contains("PGAS_TIMEOUT"), failure.getMessage());

            party.peer().process().resume();
            String answer = party.peer().ask("barrier");
            assertTrue(answer.contains("RankUnavailableException") && answer.contains("did not answer"), answer);
        }
    }
}
