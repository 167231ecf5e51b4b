package io.pgas.stress.network;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("processes")
class DedicatedThreadTest {
    private static final int CALLS = 200;

    @Test
    void aDedicatedThreadCarriesEveryKindOfCallAndNeverRests() {
        assertEquals(List.of("rests: false", "rests: true"), Ranks.run(2, Layout.AERON, Caller.class));
    }

    /** Only rank 0 has a dedicated thread, so the other shows that a resting one would be seen. */
    static final class Caller {
        public static void main(String[] arguments) throws InterruptedException {
            boolean dedicated = System.getenv("PGAS_RANK").equals("0");
            try (Pgas pgas = Pgas.join(PgasConfig.builder()
                    .environment()
                    .dedicatedThread(dedicated)
                    .build())) {
                GlobalPtr word =
                        pgas.allGather(pgas.attach(Long.BYTES).pointer()).get(1 - pgas.rank());
                for (int call = 0; call < CALLS; call++) {
                    assertEquals(call, pgas.memory().getAndAddLong(word, 1));
                }
                GlobalMap<Long, Long> map = GlobalMap.open(pgas, "map" + pgas.rank(), Codec.LONG, Codec.LONG);
                LongStream.range(0, CALLS).forEach(key -> map.set(key, -key));
                List<? extends CompletableFuture<Long>> values =
                        LongStream.range(0, CALLS).mapToObj(map::getAsync).toList();
                for (int key = 0; key < CALLS; key++) {
                    assertEquals(-key, values.get(key).join());
                }
                pgas.barrier();
                IO.println("rests: " + isSeenResting("pgas-progress-" + pgas.rank()));
                pgas.barrier();
            }
        }

        private static boolean isSeenResting(String name) throws InterruptedException {
            Thread progress = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals(name))
                    .findFirst()
                    .orElseThrow();
            for (int look = 0; look < 50; look++) {
                if (Stream.of(progress.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("rest"))) {
                    return true;
                }
                Thread.sleep(10);
            }
            return false;
        }
    }
}
