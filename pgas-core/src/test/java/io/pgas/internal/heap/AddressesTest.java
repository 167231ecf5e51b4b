package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.testing.Layout;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A heap's addresses follow its limit. */
class AddressesTest {
    static final class Meet {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                pgas.attach(32 << 20);
                pgas.barrier();
            }
        }
    }

    @Test
    void thirtyTwoRanksInOneJvmReachEachOthersHeaps() {
        try (LocalCluster cluster = LocalCluster.start(32, RouteKind.MAPPED)) {
            List<GlobalPtr> counters = IntStream.range(0, cluster.size())
                    .mapToObj(rank -> cluster.rank(rank).attach(Long.BYTES).pointer())
                    .toList();
            cluster.run(pgas -> counters.forEach(counter -> pgas.memory().getAndAddLong(counter, 1)));
            counters.forEach(
                    counter -> assertEquals(32, cluster.rank(0).memory().getLong(counter)));
        }
    }

    @Test
    @Tag("processes")
    void aJobRunsUnderALimitOnAddressesWithAChosenHeapLimitAndWithTheDefault() {
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            limited(ranks).env("PGAS_HEAP_LIMIT", "64m").start(0);
            limited(ranks).without("PGAS_HEAP_LIMIT").start(1);
            ranks.awaitSuccess();
        }
    }

    @Test
    @Tag("processes")
    void aHeapThatCannotFitUnderTheLimitSaysWhatToChange() {
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            String errors =
                    limited(ranks).env("PGAS_HEAP_LIMIT", "32g").start(0).awaitFailure();
            assertTrue(errors.contains("raise 'ulimit -v', or lower PGAS_HEAP_LIMIT"), errors);
        }
    }

    private static Program limited(Ranks ranks) {
        return ranks.program(Meet.class)
                .jvmOptions("-Xmx128m")
                .prefix(List.of("sh", "-c", "ulimit -v 16000000 && exec \"$@\"", "sh"));
    }
}
