package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.stress.peer.Peer;
import io.pgas.stress.peer.PeerProgram;
import io.pgas.testing.Layout;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.SmallSharedMemory;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

@Tag("processes")
class SmallSharedMemoryTest {
    static final List<Layout> LAYOUTS = List.of(Layout.SHM, Layout.AERON);

    @ParameterizedTest
    @FieldSource("LAYOUTS")
    void whenItIsFullAttachFailsWithThePathAndTheSizesAndExistingDataKeepsWorking(Layout layout) {
        int bytes = 4 << 20;
        try (SmallSharedMemory shared = new SmallSharedMemory(64);
                Ranks ranks = new Ranks(2, layout)) {
            shared.admit(ranks.program(PeerProgram.class)).startAll();
            Peer owner = new Peer(ranks.rank(0));
            Peer visitor = new Peer(ranks.rank(1));
            GlobalPtr untouched = owner.attach(bytes);
            assertOutOfMemory(owner.ask("attach", 1 << 30), ranks, 1 << 30);
            assertEquals("0", visitor.ask("add", untouched.bits(), 1));
            meet(owner, visitor);

            shared.fill();
            assertOutOfMemory(owner.ask("attach", 1 << 20), ranks, 1 << 20);
            assertTrue(owner.ask("attach", 8).contains("OutOfGlobalMemoryException"));
            assertEquals("0", visitor.ask("add", untouched.plus(bytes - 8).bits(), 1));
            assertEquals(owner.ask("hash", untouched.bits(), bytes), visitor.ask("hash", untouched.bits(), bytes));
            meet(owner, visitor);

            owner.detach(untouched);
            assertEquals("0", visitor.ask("add", owner.attach(1 << 20).bits(), 1));
        }
    }

    @Test
    void whenItIsFullJoiningFailsClearlyEveryTimeAndLeavesNothing() {
        try (SmallSharedMemory shared = new SmallSharedMemory(1);
                Ranks ranks = new Ranks(1, Layout.SHM)) {
            shared.fill();
            Program program = shared.admit(ranks.program(PeerProgram.class));
            for (int attempt = 0; attempt < 2; attempt++) {
                String errors = program.start(0).awaitFailure();
                assertTrue(
                        errors.contains("cannot keep heaps in /dev/shm") && errors.contains("no space left"), errors);
            }
            assertEquals(List.of("filler"), shared.names());
        }
    }

    @Test
    void fourRanksOverAeronFitAContainersSixtyFourMebibytes() {
        try (SmallSharedMemory shared = new SmallSharedMemory(64);
                Ranks ranks = new Ranks(4, Layout.AERON)) {
            shared.admit(ranks.program(AllToAll.class)).startAll();
            ranks.awaitSuccess();
            assertEquals(Collections.nCopies(4, "AERON"), ranks.output());
            assertEquals(List.of(), shared.names());
        }
    }

    private static void meet(Peer first, Peer second) {
        first.tell("barrier");
        assertEquals(PeerProgram.DONE, second.ask("barrier"));
        assertEquals(PeerProgram.DONE, first.answer());
    }

    private static void assertOutOfMemory(String answer, Ranks ranks, int asked) {
        for (String part :
                List.of("OutOfGlobalMemoryException", "/dev/shm/", ranks.cluster(), asked + " bytes", "free")) {
            assertTrue(answer.contains(part), answer);
        }
    }

    /** Sends enough each way between every two ranks to touch every page of Aeron's logs. */
    static final class AllToAll {
        private static final int BYTES = 1 << 20;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                byte[] sent = new byte[BYTES];
                byte[] received = new byte[BYTES];
                new Random(pgas.rank()).nextBytes(sent);
                for (GlobalPtr segment : pgas.allGather(pgas.attach(4L * BYTES).pointer())) {
                    GlobalPtr part = segment.plus((long) pgas.rank() * BYTES);
                    for (int round = 0; round < 3; round++) {
                        pgas.memory().put(part, MemorySegment.ofArray(sent));
                        pgas.memory().get(part, MemorySegment.ofArray(received));
                        assertArrayEquals(sent, received);
                    }
                }
                IO.println(pgas.routeKind((pgas.rank() + 1) % pgas.size()));
            }
        }
    }
}
