package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.RouteKind;
import io.pgas.stress.peer.Party;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("processes")
class PassiveTargetTest {
    private static final int BYTES = 200_000;

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void callsFinishWhileTheTargetSleepsOrComputes(RouteKind route) {
        try (Party party = Party.over(route)) {
            GlobalPtr whileAsleep = party.peer().attach(BYTES);
            GlobalPtr whileBusy = party.peer().attach(BYTES);
            assertCallsFinish(party.pgas().memory(), whileAsleep);
            assertEquals("computing", party.peer().ask("compute"));
            assertCallsFinish(party.pgas().memory(), whileBusy);
        }
    }

    @Test
    void mappedCallsAndEvenFirstContactFinishWhileTheTargetIsStopped() {
        try (Party party = Party.over(RouteKind.MAPPED)) {
            GlobalPtr segment = party.peer().attach(BYTES);
            party.peer().process().pause();
            assertCallsFinish(party.pgas().memory(), segment);
            party.pgas().memory().putLong(segment, 41);
            party.peer().process().resume();
            assertEquals("41", party.peer().ask("add", segment.bits(), 1));
        }
    }

    private static void assertCallsFinish(GlobalMemory memory, GlobalPtr segment) {
        for (int add = 0; add < 100; add++) {
            assertEquals(add, memory.getAndAddLong(segment, 1));
        }
        byte[] sent = new byte[BYTES];
        byte[] received = new byte[BYTES];
        new Random(1).nextBytes(sent);
        memory.put(segment, MemorySegment.ofArray(sent));
        memory.get(segment, MemorySegment.ofArray(received));
        assertArrayEquals(sent, received);
    }
}
