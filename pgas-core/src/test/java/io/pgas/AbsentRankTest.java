package io.pgas;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Running;
import io.pgas.testing.Scratch;
import java.time.Duration;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class AbsentRankTest {
    @Test
    void aTimedWaitDoesNotWaitForFirstContact() throws Exception {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            Pgas alone = Pgas.join(PgasConfig.builder()
                    .cluster("absent")
                    .directory(scratch.path())
                    .size(2)
                    .rank(0)
                    .timeout(Duration.ofHours(1))
                    .build());
            try {
                // A pointer's rank is in its top ten bits.
                GlobalPtr onRankOne =
                        new GlobalPtr(alone.attach(Long.BYTES).pointer().bits() | 1L << 54);
                assertEquals(1, onRankOne.rank());
                var wait = Running.start(() -> alone.memory().waitUntil(onRankOne, _ -> true, Duration.ofMillis(20)));
                assertEquals(OptionalLong.empty(), wait.result());
            } finally {
                ((RunningRank) alone).halt();
            }
        }
    }
}
