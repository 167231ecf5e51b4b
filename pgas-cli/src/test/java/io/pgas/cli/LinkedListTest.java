package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.samples.LinkedList;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("processes")
class LinkedListTest {
    /** Takes part in every collective call of the sample, but appends nothing. */
    static final class Idler {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                pgas.broadcast(0, GlobalPtr.NULL);
                for (int barrier = 0; barrier < 3; barrier++) {
                    pgas.barrier();
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --transport | shm   | 100000 | {OWN=1, MAPPED=3}
            --transport | aeron | 32     | {OWN=1, AERON=3}
            --hosts     | 2     | 32     | {OWN=1, MAPPED=1, AERON=2}
            """)
    void fourRanksAppendOverTheChosenRoutes(String option, String value, int elements, String routes) {
        ProcessBuilder builder =
                Installation.command("run", "-n", "4", option, value, "linked-list", "--elements", "" + elements);
        try (Scratch heaps = Scratch.inSharedMemory()) {
            builder.environment().put("PGAS_DIR", heaps.path().toString());
            try (Child job = Child.start("pgas", builder)) {
                job.awaitSuccess();

                assertEquals(
                        List.of(elements, elements, elements, elements).toString(), job.awaitLine("nodes per rank:"));
                assertEquals(routes, job.awaitLine("routes from rank 0:"));
                assertEquals("", job.errors());
                assertEquals(List.of(), heaps.contents());
            }
        }
    }

    @Test
    void withoutSettingsItIsAClusterOfOneAndDrawsTheList() {
        List<String> output = Installation.outputOf("exec", "linked-list", "--elements", "2", "--print");

        assertEquals("[-1] -> [0] -> [0]", output.getFirst());
    }

    @Test
    void missingNodesFailTheRun() {
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            Child checker = ranks.program(LinkedList.class).start(0);
            ranks.program(Idler.class).start(1);

            assertTrue(checker.awaitFailure().contains("expected 32 nodes of each rank"), ranks.transcript());
            assertEquals("[32, 0]", checker.awaitLine("nodes per rank:"));
        }
    }
}
