package io.pgas.replication;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.heap.FileIdentity;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three holders, each a process that takes itself for another host. The client reads the first one's copies. */
@Tag("processes")
@Tag("slow")
class ExpiryFailoverTest {
    private static final String CLUSTER = "sessions";
    private static final Duration IDLE = Duration.ofSeconds(7);

    /** Enough for nearly every shard. The keys from here on are never read. */
    private static final int IN_USE = 100;

    /** A holder, until its input ends. */
    static final class Holder {
        public static void main(String[] arguments) {
            try (Pgas _ = Pgas.join(config(Path.of(arguments[1]), List.of(arguments[2].split(",", -1)))
                    .mode(PgasConfig.Mode.SERVICE)
                    .rank(Integer.parseInt(arguments[0]))
                    .size(3)
                    .copies(3)
                    .build())) {
                System.out.println("up");
                var _ = IO.readln();
            }
        }

        private Holder() {}
    }

    @Test
    void anEntryThatReadsKeepAliveSurvivesAKilledPrimaryAndAnExpiredOneNeverReturns() {
        List<String> seeds = Stream.generate(Ports::free)
                .distinct()
                .limit(3)
                .map(port -> "127.0.0.1:" + port)
                .toList();
        try (Scratch scratch = Scratch.inSharedMemory();
                Ranks processes = new Ranks(3, Layout.AUTO)) {
            List<Child> holders = IntStream.range(0, 3)
                    .mapToObj(rank -> start(processes, rank, scratch.path().resolve("host-" + rank), seeds))
                    .toList();
            holders.forEach(holder -> holder.awaitLine("up"));
            Pgas client = Pgas.join(
                    config(scratch.path().resolve("host-0"), seeds).client().build());
            try {
                useThroughFailover(client, holders.get(1));
            } finally {
                ((RunningRank) client).halt();
            }
        }
    }

    private static void useThroughFailover(Pgas client, Child victim) {
        GlobalMap<Long, Long> map = GlobalMap.builder(client, "sessions", Codec.LONG, Codec.LONG)
                .expireAfterAccess(IDLE)
                .open();
        LongStream.range(0, 2 * IN_USE).forEach(key -> map.set(key, key));
        Runnable read = () -> LongStream.range(0, IN_USE).forEach(key -> assertEquals(key, map.get(key)));
        Await.until(
                () -> {
                    read.run();
                    return map.size() == IN_USE;
                },
                () -> "the entries that nobody reads expire");

        victim.kill();
        read.run();
        LongStream.range(IN_USE, 2 * IN_USE).forEach(key -> assertNull(map.get(key)));
        assertEquals(IN_USE, map.size());
        read.run();
    }

    private static Child start(Ranks processes, int rank, Path directory, List<String> seeds) {
        Program holder =
                processes.program(Holder.class, Integer.toString(rank), directory.toString(), String.join(",", seeds));
        if (rank > 0) {
            holder.jvmOptions("-D" + FileIdentity.BOOT_ID_PROPERTY + "=" + UUID.randomUUID());
        }
        return holder.start(rank);
    }

    private static PgasConfig.Builder config(Path directory, List<String> seeds) {
        return PgasConfig.builder()
                .cluster(CLUSTER)
                .directory(directory)
                .seeds(seeds)
                .timeout(Await.PATIENCE);
    }
}
