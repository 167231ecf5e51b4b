package io.pgas.stress.guard;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RouteKind;
import io.pgas.samples.LockFreeStack;
import io.pgas.stress.peer.Party;
import io.pgas.stress.peer.Peer;
import io.pgas.testing.Nodes;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The guard's holder is another process, which is stopped in the middle of a pop and later killed. */
@Tag("processes")
class GuardFaultsTest {
    private static final long HEAP_BYTES = 1 << 20;

    @Test
    void mappedHolderKeepsOneNodeWhileStoppedAndNoneWhenDead() {
        try (Party party = Party.withHeapLimit(RouteKind.MAPPED, HEAP_BYTES)) {
            stopThenKill(party, () -> {});
        }
    }

    @Test
    @Tag("slow")
    void holderOverAeronKeepsItsNodeThoughGivenUpAndLosesItWhenDead() {
        try (Party party = Party.withTimeout(RouteKind.AERON, Duration.ofSeconds(1))) {
            GlobalPtr word = party.peer().attach(Long.BYTES);
            stopThenKill(
                    party,
                    () -> assertThrows(
                            RankUnavailableException.class,
                            () -> party.pgas().memory().getLong(word)));
        }
    }

    private static void stopThenKill(Party party, Runnable whileStopped) {
        Pgas pgas = party.pgas();
        Peer holder = party.peer();
        GlobalPtr top = pgas.attach(Long.BYTES).pointer();
        LockFreeStack stack = new LockFreeStack(pgas, top);
        stack.push(42);
        GlobalPtr held = new GlobalPtr(Long.parseLong(holder.ask("protect", top.bits())));
        holder.process().pause();
        whileStopped.run();

        assertEquals(42, stack.pop().orElseThrow());
        long before = pgas.metrics().getHeapReservedBytes();
        // Kept, these nodes and their table entries would take 1.5 MiB.
        for (long value = 0; value < 50_000; value++) {
            stack.push(value);
            assertEquals(value, stack.pop().orElseThrow());
        }
        long growth = pgas.metrics().getHeapReservedBytes() - before;
        assertTrue(growth < HEAP_BYTES / 2, "the heap grew by " + growth + " bytes");
        Nodes.awaitSearchForTheDead(pgas);

        holder.process().resume();
        assertEquals("42", holder.ask("add", held.plus(Long.BYTES).bits(), 0));
        holder.process().kill();
        Nodes.awaitDetached(pgas, held);
    }
}
