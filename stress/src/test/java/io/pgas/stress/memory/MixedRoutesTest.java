package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class MixedRoutesTest {
    private static final int REMOTE_ADDS = 3000;
    private static final int LOCAL_ADDS_PER_REMOTE = 1000;

    @Test
    void addsFromTheOwnerAMappedPeerAndAnAeronPeerReturnEachValueOnce() {
        assertEquals(List.of("OWN", "MAPPED", "AERON"), Ranks.run(3, Layout.hosts(2), Adder.class));
    }

    /** The remote rank sets the pace, so that the fast ones are adding whenever one of its adds arrives. */
    static final class Adder {
        private static final int ADDS = REMOTE_ADDS * (1 + 2 * LOCAL_ADDS_PER_REMOTE);

        @SuppressWarnings("ThreadPriorityCheck") // A rank that slept would miss the add that it is to race.
        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalMemory memory = pgas.memory();
                GlobalPtr counter = pgas.broadcast(0, pgas.attach(16).pointer());
                GlobalPtr pace = counter.plus(8);
                boolean remote = pgas.routeKind(0) == RouteKind.AERON;
                BitSet returned = new BitSet(ADDS);
                for (int round = 1; round <= REMOTE_ADDS; round++) {
                    if (remote) {
                        memory.putLong(pace, round);
                    }
                    while (!remote && memory.getLong(pace) < round) {
                        Thread.yield();
                    }
                    for (int add = 0; add < (remote ? 1 : LOCAL_ADDS_PER_REMOTE); add++) {
                        int value = (int) memory.getAndAddLong(counter, 1);
                        assertFalse(returned.get(value), "a value came twice");
                        returned.set(value);
                    }
                }
                GlobalPtr report = pgas.attach(ADDS / 8).pointer();
                memory.put(report, MemorySegment.ofArray(returned.toByteArray()));
                assertExactlyCover(memory, pgas.allGather(report));
                IO.println(pgas.routeKind(0));
            }
        }

        /** There were as many adds as there are bits, so if every bit is set then none was returned twice. */
        private static void assertExactlyCover(GlobalMemory memory, List<GlobalPtr> reports) {
            BitSet all = new BitSet(ADDS);
            for (GlobalPtr report : reports) {
                byte[] bits = new byte[ADDS / 8];
                memory.get(report, MemorySegment.ofArray(bits));
                all.or(BitSet.valueOf(bits));
            }
            assertEquals(ADDS, all.nextClearBit(0));
        }
    }
}
