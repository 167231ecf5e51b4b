package io.pgas.replication.internal.holder;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.list.LinkedChain;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.collections.internal.work.ClaimRequest;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.route.Cluster;
import java.lang.reflect.Constructor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compaction and sweeps on a replicated shard, whose holder has one thread for everything. */
class ShardUpkeepTest {
    private static final int COUNT = 1600;

    private final LoneShard shard = new LoneShard();
    private final Cluster cluster = shard.cluster();

    /** They differ in every word, since an entry has only the words that change. */
    private final List<String> all = IntStream.range(0, COUNT)
            .mapToObj(index -> String.valueOf(1000 + index).repeat(1000))
            .toList();

    private final List<String> kept =
            IntStream.range(0, COUNT / 2).mapToObj(index -> all.get(2 * index)).toList();

    @Test
    void aQueueIsCompactedInShortSteps() {
        thinAndCompact(queue());
    }

    @Test
    void aListIsCompactedInShortSteps() {
        Structure list = open(ListKind.INSTANCE);
        thinAndCompact(construct(GlobalList.class, list, new LinkedChain(list, 0), Codec.STRING));
    }

    @Test
    void aMapIsCompactedInShortSteps() {
        GlobalMap<Long, String> map =
                construct(GlobalMap.class, cluster, "map", Codec.LONG, Codec.STRING, Policy.NONE, false);
        IntStream.range(0, COUNT).forEach(index -> map.set((long) index, all.get(index)));
        IntStream.range(0, COUNT / 2).forEach(index -> map.remove(2L * index + 1));
        compact();
        assertEquals(Set.copyOf(kept), Set.copyOf(map.values()));
    }

    @Test
    void claimedJobsAreCompactedInShortSteps() throws InterruptedException {
        WorkQueue<String> jobs =
                construct(WorkQueue.class, cluster, open(WorkKind.INSTANCE), Codec.STRING, ClaimRequest.NO_LIMIT);
        all.forEach(jobs::submit);
        List<Runnable> acknowledgements = new ArrayList<>();
        for (int index = 0; index < COUNT; index++) {
            var job = jobs.take(Duration.ofHours(1));
            acknowledgements.add(job::acknowledge);
        }
        IntStream.range(0, COUNT / 2)
                .forEach(index -> acknowledgements.get(2 * index + 1).run());
        compact();
        IntStream.range(0, COUNT / 2)
                .forEach(index -> acknowledgements.get(2 * index).run());
        assertEquals(0, jobs.size());
    }

    @Test
    void aSweepLeavesTheShardToItsOwnThread() {
        queue().add("element");
        var tallies = ClusterSweep.run(cluster, Duration.ofSeconds(1));
        assertFalse(shard.wasReadByAnotherThread);
        assertEquals(List.of(), tallies.getFirst().obstacles());
    }

    private void thinAndCompact(Collection<String> chain) {
        // More than one step can visit.
        List<String> expected = new ArrayList<>(Collections.nCopies(34_000, ""));
        chain.addAll(expected);
        chain.addAll(all);
        Iterator<String> elements = chain.iterator();
        expected.forEach(_ -> elements.next());
        while (elements.hasNext()) {
            elements.next();
            elements.next();
            elements.remove();
        }
        compact();
        expected.addAll(kept);
        assertEquals(expected, List.copyOf(chain));
    }

    private GlobalQueue<String> queue() {
        GlobalQueue.Builder<String> builder = construct(GlobalQueue.Builder.class, cluster, "queue", Codec.STRING);
        return builder.open();
    }

    private Structure open(Kind kind) {
        return Structure.open(cluster, "name", kind, List.of(Codec.STRING), Placement.everywhere(1), 0);
    }

    /** The public factories take only a running rank. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T construct(Class<?> type, Object... arguments) {
        Constructor<?> constructor = Stream.of(type.getDeclaredConstructors())
                .filter(each -> each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow();
        constructor.setAccessible(true);
        try {
            return (T) constructor.newInstance(arguments);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private void compact() {
        long before = shard.copy.reservedBytes();
        // The first step only looks.
        shard.maintain();
        for (int steps = 0; shard.maintain(); steps++) {
            assertTrue(steps < 100, "compaction does not end");
        }
        assertTrue(shard.longestEntry < 640 << 10, () -> "an entry of " + shard.longestEntry + " bytes");
        long after = shard.copy.reservedBytes();
        assertTrue(after < before * 3 / 4, () -> after + " of " + before + " bytes are left");
    }
}
