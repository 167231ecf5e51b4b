package io.pgas.collections.sweep;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.sweep.Subject.Bag;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Tally;
import io.pgas.testing.steps.ArrayWorld;
import io.pgas.testing.steps.Participant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One structure on array heaps, with a record of what went in and what came out. */
final class Stage {
    /** More than any test holds at once, so that adding as many takes all the buckets and slots that were ever made. */
    private static final int MOST_ITEMS = 12;

    private static final int LIST_SLOTS_USED = 264;
    private static final int GUARD_DIRECTORY = 512;
    private static final int MOST_STEPS = 2_000_000;
    private static final int PAGES = 64;
    private static final Map<Subject, List<Long>> SOUND_FOOTPRINTS = new ConcurrentHashMap<>();

    final ArrayWorld world;
    final Participant survivor;
    private final Subject subject;
    private final Structure structure;
    private final Bag survivorsBag;
    private final Set<Long> offered = new HashSet<>();
    private final Set<Long> acknowledged = new HashSet<>();
    private final Set<Long> taken = new HashSet<>();
    private int unfinishedTakes;
    private long millis;

    Stage(Subject subject, int items) {
        this.subject = subject;
        this.world = new ArrayWorld(subject.ranks, PAGES);
        this.survivor = world.join(0);
        survivor.after(MOST_STEPS, () -> fail("the survivor never finishes"));
        this.structure = subject.open(survivor);
        this.survivorsBag = bag(survivor);
        IntStream.range(0, items).forEach(_ -> add(survivorsBag));
    }

    Bag bag(Participant participant) {
        return subject.bag(participant, subject.open(participant), () -> millis);
    }

    void add(Bag bag) {
        long item = offered.size();
        offered.add(item);
        bag.add().accept(item);
        acknowledged.add(item);
    }

    boolean take(Bag bag) {
        unfinishedTakes++;
        Long item = bag.take().get();
        unfinishedTakes--;
        assertTrue(item == null || (offered.contains(item) && taken.add(item)), () -> item + " was not there to take");
        return item != null;
    }

    /** Reuses the blocks of the oldest items. */
    void churn() {
        for (int round = 0; round < 3; round++) {
            take(survivorsBag);
            add(survivorsBag);
        }
    }

    /** Lets a new participant make an addition and a removal, but die after so many steps. */
    void killAfter(int steps) {
        Participant victim = world.join(-1);
        Bag bag = bag(victim);
        victim.after(steps, victim::kill);
        try {
            add(bag);
            take(bag);
        } catch (Participant.Killed expected) {
            assertFalse(victim.isAlive());
        }
    }

    /** Sweeps without waiting for anybody. */
    Tally sweep(Participant sweeper) {
        return sum(subject.sweep(sweeper, Duration.ZERO));
    }

    /** Sweeps where nothing can stand in the way. */
    Tally sweepCompletely() {
        Tally tally = sweep(survivor);
        assertEquals(List.of(), tally.obstacles());
        return tally;
    }

    /** Empties and destroys the structure, and compares what it takes on the way with one that nobody has disturbed. */
    void checkWholeAndWithoutLeak() {
        millis += 10;
        int takenBefore = taken.size();
        if (subject == Subject.WORK_QUEUE) {
            // A dead caller's acknowledgement counts only when a claim meets it, and its job goes only once it is
            // passed.
            drain();
            add(survivorsBag);
            drain();
            assertEquals(0, survivorsBag.size().getAsLong());
        } else {
            long size = survivorsBag.size().getAsLong();
            drain();
            assertEquals(taken.size() - takenBefore, size, "the size");
        }
        acknowledged.removeAll(taken);
        assertTrue(acknowledged.size() <= unfinishedTakes, () -> acknowledged + " are lost");
        assertEquals(SOUND_FOOTPRINTS.computeIfAbsent(subject, _ -> new Stage(subject, 0).footprint()), footprint());
    }

    static Tally sum(List<Tally> tallies) {
        Tally total = new Tally();
        tallies.forEach(total::addAll);
        return total;
    }

    private void drain() {
        while (take(survivorsBag)) {
            millis++;
        }
    }

    /** Returns each rank's blocks and list slots after a fixed history, and then the bytes that outlast the structure. */
    private List<Long> footprint() {
        // A list keeps its removed last node, which is now on the same rank whatever came before.
        survivorsBag.add().accept(1);
        assertEquals(1, survivorsBag.take().get());
        long items = (long) subject.ranks * MOST_ITEMS;
        for (int pass = 0; pass < (subject == Subject.MAP ? 3 : 1); pass++) {
            LongStream.range(pass * items, (pass + 1) * items).forEach(survivorsBag.add());
            while (survivorsBag.take().get() != null) {
                millis++;
            }
        }
        List<Long> footprint = new ArrayList<>();
        for (int rank = 0; rank < subject.ranks; rank++) {
            survivor.pools(rank).tidy();
            Pool pool = survivor.pools(rank)
                    .open(structure.token(rank), structure.descriptor().kind().poolKind());
            footprint.add(pool.usage().blocks());
            if (subject == Subject.LIST) {
                footprint.add(pool.memory().getLongVolatile(pool.root() + LIST_SLOTS_USED));
            }
        }
        structure.destroy();
        footprint.add(bytesBesideGuards(world, survivor));
        return footprint;
    }

    /** Returns what the heaps have reserved, less their pages of guards, which come with contention and stay. */
    static long bytesBesideGuards(ArrayWorld world, Participant participant) {
        long guardPages = 0;
        for (int rank = 0; rank < participant.size(); rank++) {
            participant.pools(rank).tidy();
            Heap heap = participant.heap(rank);
            for (long entry = heap.poolZone().start() + GUARD_DIRECTORY;
                    heap.memory().getIntVolatile(entry) != 0;
                    entry += Integer.BYTES) {
                guardPages++;
            }
        }
        return world.reservedBytes() - guardPages * Memory.PAGE_BYTES;
    }
}
