package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ClosingUnderAccessTest {
    private static final int ROUNDS = 25;

    /** More threads than cores, so that some are always descheduled in the middle of an access. */
    private static final int THREADS = 4 * Runtime.getRuntime().availableProcessors();

    @Test
    void closingARankUnderItsOwnThreadsGivesThemAnExceptionAndNoCrash() throws InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            List<FutureTask<?>> adders = new ArrayList<>();
            try (Pgas pgas = Pgas.join(PgasConfig.builder().build())) {
                GlobalPtr word = pgas.attach(Long.BYTES).pointer();
                CountDownLatch adding = new CountDownLatch(THREADS);
                for (int thread = 0; thread < THREADS; thread++) {
                    FutureTask<?> adder = new FutureTask<>(() -> {
                        adding.countDown();
                        while (true) {
                            pgas.memory().getAndAddLong(word, 1);
                        }
                    });
                    adders.add(adder);
                    Thread.ofPlatform().start(adder);
                }
                adding.await();
            }
            for (FutureTask<?> adder : adders) {
                assertInstanceOf(
                        IllegalStateException.class,
                        assertThrows(ExecutionException.class, adder::get).getCause());
            }
        }
    }
}
