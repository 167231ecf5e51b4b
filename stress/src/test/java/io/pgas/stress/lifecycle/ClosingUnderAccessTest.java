package io.pgas.stress.lifecycle;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.heap.WordOp;
import io.pgas.testing.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("processes")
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

    /** The interpreter can be stopped between a CAS and the end of its access, which optimized code cannot. */
    @Test
    void closingEndsThoughItFailsAnAccessWhoseClaimHadSucceeded(@TempDir Path directory) {
        Child.run(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xint",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Closer.class.getName(),
                directory.toString()));
    }

    /** Closes one heap after another while threads add to a word in it. */
    static final class Closer {
        private static final int HEAPS = 60;
        private static final int ADDERS = 4;
        private static final long ZONE_BYTES = 16 << 20;

        public static void main(String[] arguments) throws IOException, InterruptedException {
            for (int round = 0; round < HEAPS; round++) {
                HeapHeader header = new HeapHeader(UUID.randomUUID(), 0, 1, false, ZONE_BYTES);
                try (HeapFile file = HeapFile.create(Path.of(arguments[0], "heap" + round), header, ZONE_BYTES)) {
                    long word = new SegmentAllocator(file.heap())
                            .attach(Long.BYTES)
                            .pointer()
                            .bits();
                    CountDownLatch adding = new CountDownLatch(ADDERS);
                    for (int thread = 0; thread < ADDERS; thread++) {
                        Thread.ofPlatform().start(new FutureTask<>(() -> addUntilClosed(file.heap(), word, adding), 0));
                    }
                    adding.await();
                }
            }
        }

        private static void addUntilClosed(FormattedHeap heap, long word, CountDownLatch adding) {
            heap.word(WordOp.ADD, word, 1, 0);
            adding.countDown();
            while (true) {
                heap.word(WordOp.ADD, word, 1, 0);
            }
        }
    }
}
