package io.pgas.stress.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.GlobalCounter;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class CounterProcessesTest {
    private static final int RANKS = 3;
    private static final int DRAWS = 2000;

    @Test
    void ranksOnMixedRoutesDrawEachNumberOnce() {
        Ranks.run(RANKS, Layout.hosts(2), Drawer.class);
    }

    @Test
    void itOutlastsItsHolderAndShowsInTheStatus() {
        try (Ranks ranks =
                new Ranks(1, Layout.AERON).env("PGAS_MODE", "service").env("PGAS_SEEDS", "127.0.0.1:" + Ports.free())) {
            Child holder = ranks.program(Incrementer.class).start(0);
            assertEquals("1", holder.awaitLine("drew"));
            holder.kill();
            assertEquals("2", ranks.program(Incrementer.class).start(0).awaitLine("drew"));
            assertEquals(
                    "3", ranks.program(Incrementer.class).startClient("client").awaitLine("drew"));

            Child status = ranks.program(PgasCommand.class, "status").startClient("status");
            status.awaitSuccess();
            assertTrue(status.transcript().replaceAll(" +", " ").contains("tickets counter 0 "), status::transcript);
        }
    }

    static final class Drawer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                GlobalCounter tickets = GlobalCounter.open(pgas, "tickets");
                GlobalCounter sum = GlobalCounter.open(pgas, "sum");
                pgas.barrier();
                for (int draw = 0; draw < DRAWS; draw++) {
                    sum.accumulateAndGet(tickets.getAndIncrement(), Long::sum);
                }
                pgas.barrier();
                assertEquals(RANKS * DRAWS, tickets.get());
                assertEquals(LongStream.range(0, RANKS * DRAWS).sum(), sum.get());
                pgas.barrier();
            }
        }
    }

    static final class Incrementer {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                IO.println("drew " + GlobalCounter.open(pgas, "tickets").incrementAndGet());
                IO.readln();
            }
        }
    }
}
