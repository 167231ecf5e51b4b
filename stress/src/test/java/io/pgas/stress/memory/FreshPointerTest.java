package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("processes")
@Tag("slow")
class FreshPointerTest {
    private static final int RANKS = 4;

    /** Enough to make each table of segments grow twice under its readers. */
    private static final int ROUNDS = 800;

    @ParameterizedTest
    @MethodSource("io.pgas.testing.Layout#all")
    void aCasThroughAPointerThatWasJustPublishedIsNeverRefused(Layout layout) {
        assertEquals(
                Collections.nCopies(RANKS, Integer.toString(ROUNDS * RANKS)),
                Ranks.run(RANKS, layout, Publisher.class));
    }

    /** Attaches and publishes, swaps its word in each rank's newest segment, and prints how many swaps reached its own. */
    static final class Publisher {
        public static void main(String[] arguments) {
            // A rank that is refused must exit at once: closing would wait for those that wait for its next pointer.
            Pgas pgas = Pgas.join();
            GlobalMemory memory = pgas.memory();
            List<GlobalPtr> boards = pgas.allGather(pgas.attach(8L * ROUNDS).pointer());
            List<GlobalPtr> own = new ArrayList<>();
            for (int round = 0; round < ROUNDS; round++) {
                own.add(pgas.attach(8 * RANKS).pointer());
                memory.putLong(
                        boards.get(pgas.rank()).plus(8L * round), own.getLast().bits());
                for (GlobalPtr board : boards) {
                    GlobalPtr fresh = awaitPointer(memory, board.plus(8L * round));
                    memory.compareAndSetLong(fresh.plus(8L * pgas.rank()), 0, 1);
                }
            }
            pgas.barrier();
            long swaps = 0;
            for (GlobalPtr segment : own) {
                for (int rank = 0; rank < RANKS; rank++) {
                    swaps += memory.getLong(segment.plus(8L * rank));
                }
            }
            IO.println(swaps);
            pgas.close();
        }

        @SuppressWarnings("ThreadPriorityCheck") // Sleeping would let the pointer grow old.
        private static GlobalPtr awaitPointer(GlobalMemory memory, GlobalPtr place) {
            long bits;
            while ((bits = memory.getLong(place)) == 0) {
                Thread.yield();
            }
            return new GlobalPtr(bits);
        }
    }
}
