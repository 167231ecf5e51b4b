package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.collections.BufferedAdder;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.sequences.FaultyReplies;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.transport.ForwardingTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("processes")
class MapProcessesTest {
    @Test
    void mergeCountsAreExactWhileTheMapGrowsOnMixedRoutes() {
        List<String> output = Ranks.run(4, Layout.hosts(2), Counting.class);
        String counts = Counting.KEYS + " keys of [8], hot " + 4 * Counting.KEYS;
        assertEquals(
                List.of(
                        "[OWN, MAPPED, AERON, AERON] " + counts,
                        "[MAPPED, OWN, AERON, AERON] " + counts,
                        "[AERON, AERON, OWN, MAPPED] " + counts,
                        "[AERON, AERON, MAPPED, OWN] " + counts),
                output);
    }

    @Test
    void memoryLevelsOffUnderChurnWhileAMappedProcessIsStoppedOrKilledInMidOperation() {
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            ranks.program(Churning.class).startAll();
            Child meddler = ranks.rank(1);
            meddler.awaitLine("busy");
            long level = churn(ranks);
            long highest = level;
            for (int stop = 0; stop < 8; stop++) {
                meddler.pause();
                highest = Math.max(highest, churn(ranks));
                meddler.resume();
                meddler.awaitLine("busy");
            }
            assertTrue(meddler.isAlive(), meddler::transcript);
            meddler.kill();
            highest = Math.max(highest, churn(ranks));
            // Keeping back what is removed during one stop would cost ten times this.
            long allowance = (long) Churning.ROUNDS * Churning.VALUE_BYTES / 20;
            assertTrue(highest - level < allowance, "grew from " + level + " to " + highest);
        }
    }

    @Test
    void withRepliesDroppedOrLateEachAdditionAppliesOnce(@TempDir Path services) throws IOException {
        try (Ranks ranks = new Ranks(2, Layout.AERON)) {
            ranks.program(Adding.class).start(0);
            Child caller = ranks.program(Adding.class)
                    .classPath(ForwardingTransport.classPathWith(FaultyReplies.class, services))
                    .start(1);
            assertEquals(LongStream.rangeClosed(1, Adding.ADDS).boxed().toList().toString(), caller.awaitLine("sums"));
            assertTrue(Integer.parseInt(caller.awaitLine("dropped")) > 0, "no reply was lost");
            assertTrue(Integer.parseInt(caller.awaitLine("late")) > 0, "no reply came late");
            assertEquals("[" + Adding.FLUSHES + "]", caller.awaitLine("buffered"));
            ranks.awaitSuccess();
        }
    }

    private static long churn(Ranks ranks) {
        ranks.rank(0).send("churn");
        return Long.parseLong(ranks.rank(0).awaitLine("reserved"));
    }

    /** Every rank counts every key twice, in the same order, so that they collide on each. */
    static final class Counting {
        static final int KEYS = 3_000;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalMap<String, Long> map = GlobalMap.open(pgas, "counts", Codec.STRING, Codec.LONG);
                for (int key = 0; key < KEYS; key++) {
                    if (key % 100 == 0) {
                        pgas.barrier();
                    }
                    map.merge("key " + key, 1L, Long::sum);
                    map.addAndGet("key " + key, 1);
                    map.merge("hot", 1L, Long::sum);
                }
                pgas.barrier();
                List<Long> counts = map.entrySet().stream()
                        .filter(entry -> !entry.getKey().equals("hot"))
                        .map(entry -> entry.getValue())
                        .toList();
                IO.println(IntStream.range(0, pgas.size())
                                .mapToObj(pgas::routeKind)
                                .toList() + " " + counts.size() + " keys of " + new TreeSet<>(counts) + ", hot "
                        + map.get("hot"));
            }
        }
    }

    /** Rank 0 churns its own partition on command and reports its heap's size. Rank 1 churns it for ever. */
    static final class Churning {
        static final int ROUNDS = 100_000;
        static final int VALUE_BYTES = 500;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalMap<Long, byte[]> map = GlobalMap.open(pgas, "churn", Codec.LONG, Codec.BYTES);
                long[] keys = LongStream.range(0, 1000)
                        .filter(key -> map.rankOf(key) == 0)
                        .toArray();
                Random random = new Random(pgas.rank());
                while (pgas.rank() == 1 || IO.readln() != null) {
                    for (int round = 0; round < ROUNDS; round++) {
                        long key = keys[random.nextInt(keys.length)];
                        byte[] value = new byte[VALUE_BYTES];
                        Arrays.fill(value, (byte) key);
                        byte[] old = random.nextInt(3) == 0 ? map.remove(key) : map.put(key, value);
                        assertTrue(old == null || Arrays.equals(value, old), "another key's value");
                    }
                    IO.println(pgas.rank() == 1 ? "busy" : "reserved " + MapContract.reservedBytes(pgas));
                }
            }
        }
    }

    /** Rank 1, whose transport is {@link FaultyReplies}, adds to counters on rank 0. */
    static final class Adding {
        static final int ADDS = 300;
        static final int FLUSHES = 20;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalMap<Long, Long> map = GlobalMap.open(pgas, "sums", Codec.LONG, Codec.LONG);
                if (pgas.rank() == 1) {
                    add(
                            map,
                            LongStream.range(0, 500)
                                    .filter(key -> map.rankOf(key) == 0)
                                    .boxed()
                                    .toList());
                }
                pgas.barrier();
            }
        }

        private static void add(GlobalMap<Long, Long> map, List<Long> keys) {
            int droppedBefore = FaultyReplies.DROPPED.get();
            int lateBefore = FaultyReplies.LATE.get();
            IO.println("sums "
                    + IntStream.range(0, ADDS)
                            .mapToObj(round -> map.addAndGet(keys.getFirst(), 1))
                            .toList());
            IO.println("dropped " + (FaultyReplies.DROPPED.get() - droppedBefore));
            IO.println("late " + (FaultyReplies.LATE.get() - lateBefore));
            map.clear();
            BufferedAdder<Long> adder = map.bufferedAdder();
            for (int flush = 0; flush < FLUSHES; flush++) {
                keys.forEach(key -> adder.add(key, 1));
                adder.flush();
            }
            IO.println("buffered " + keys.stream().map(map::get).distinct().toList());
        }
    }
}
