package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.PointerGuard;
import io.pgas.RouteKind;
import io.pgas.testing.Nodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuardsInServiceTest {
    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void clientRetiresAndItsClosingEndsItsGuards(RouteKind route) {
        try (InProcessService service = new InProcessService(1, route)) {
            Pgas owner = service.rank(0);
            GlobalPtr node = Nodes.selfLinked(owner);
            Pgas client = service.client();
            try (PointerGuard guard = client.guard()) {
                client.retire(guard.protect(node));
                Nodes.collect(owner);
                assertTrue(Nodes.isAttached(client, node));

                client.close();
                Nodes.awaitDetached(owner, node);
                assertThrows(IllegalStateException.class, () -> guard.protect(node));
                assertThrows(IllegalStateException.class, () -> client.retire(node));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MAPPED", "AERON"})
    void guardedPointerNamesNothingElseAfterItsOwnerRestarts(RouteKind route) {
        try (InProcessService service = new InProcessService(1, route)) {
            Pgas first = service.rank(0);
            GlobalPtr node = Nodes.selfLinked(first);
            Pgas client = service.client();
            try (PointerGuard guard = client.guard()) {
                guard.protect(node);
                first.close();
                try (Pgas second = service.rank(0)) {
                    assertNotEquals(slotOf(node), slotOf(Nodes.selfLinked(second)));
                    assertFalse(onceBack(() -> Nodes.isAttached(client, node)));
                    assertThrows(InvalidPointerException.class, () -> client.retire(node));
                }
            }

            // Over Aeron, the guard was closed while nobody listened, and the next call makes up for that.
            try (Pgas third = service.rank(0);
                    PointerGuard guard = client.guard()) {
                GlobalPtr empty = third.attach(Long.BYTES).pointer();
                assertTrue(onceBack(() -> guard.protect(empty)).isNull());
                client.memory().flush();
            }
            assertEquals(slotOf(node), slotOf(Nodes.selfLinked(service.rank(0))));
        }
    }

    @Test
    void guardOnAPointerWithoutATableEntryCostsTheNextStartNoSlots() {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas first = service.rank(0);
            GlobalPtr word = first.attach(Long.BYTES).pointer();
            first.memory().putLong(word, word.bits() ^ (1L << 36));
            try (PointerGuard guard = service.client().guard()) {
                guard.protect(word);
                first.close();
                Pgas second = service.rank(0);
                assertTrue(Nodes.isAttached(second, second.attach(1 << 20).pointer()));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void holderOverAeronKeepsItsNodeUntilItsPortIsClosed(boolean isClient) {
        try (InProcessService service = new InProcessService(isClient ? 1 : 2, RouteKind.AERON)) {
            Pgas owner = service.rank(0);
            Pgas holder = isClient ? service.client() : service.rank(1);
            Pgas survivor = service.client();
            GlobalPtr kept = Nodes.selfLinked(owner);
            GlobalPtr node = Nodes.selfLinked(owner);
            owner.retire(survivor.guard().protect(kept));
            owner.retire(holder.guard().protect(node));

            kill(holder);
            Nodes.awaitDetached(owner, node);
            Nodes.awaitSearchForTheDead(owner);
            assertTrue(Nodes.isAttached(survivor, kept));
        }
    }

    /** Drops the generation, which takes millions of attaches to come round. */
    private static long slotOf(GlobalPtr pointer) {
        return pointer.bits() & ((1L << 37) - 1);
    }
}
