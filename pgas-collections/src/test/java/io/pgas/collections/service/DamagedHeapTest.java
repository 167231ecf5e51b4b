package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.internal.heap.FileIdentity;
import io.pgas.testing.Await;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A heap whose pages have been reverted, zeroed or swapped is whole or refused, as a copy and after a reboot. */
class DamagedHeapTest {
    private static final int TRIALS = Integer.getInteger("pgas.damage.trials", 40);
    private static final int FIRST_SEED = Integer.getInteger("pgas.damage.seed", 0);
    private static final int KEYS = 300;

    /** What the service holds, and what it should. */
    private record Contents(Map<Long, String> entries, List<String> queued, List<String> listed, List<String> jobs) {
        Contents() {
            this(new HashMap<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        }

        static Contents drain(Pgas pgas) {
            Contents found = new Contents();
            found.entries.putAll(map(pgas));
            assertEquals(found.entries.size(), map(pgas).size());
            GlobalMap<Long, String> map = map(pgas);
            found.entries.forEach((key, value) -> assertEquals(value, map.get(key)));
            GlobalQueue.open(pgas, "queue", Codec.STRING).drainTo(found.queued);
            found.listed.addAll(GlobalList.open(pgas, "list", Codec.STRING));
            WorkQueue<String> jobs = WorkQueue.open(pgas, "jobs", Codec.STRING);
            for (WorkQueue.Claim<String> claim; (claim = jobs.poll(Duration.ofHours(1))) != null; ) {
                found.jobs.add(claim.job());
            }
            return found;
        }

        void write(Pgas pgas, Random random) {
            GlobalMap<Long, String> map = map(pgas);
            GlobalQueue<String> queue = GlobalQueue.open(pgas, "queue", Codec.STRING);
            GlobalList<String> list = GlobalList.open(pgas, "list", Codec.STRING);
            WorkQueue<String> work = WorkQueue.open(pgas, "jobs", Codec.STRING);
            for (int step = 0; step < KEYS; step++) {
                long key = random.nextInt(KEYS);
                String text = (key + ":" + random.nextLong()).repeat(1 + random.nextInt(30));
                switch (random.nextInt(12)) {
                    case 0 -> assertEquals(entries.remove(key), map.remove(key));
                    case 1, 2 -> assertEquals(queued.add(text), queue.add(text));
                    case 3 -> assertEquals(queued.isEmpty() ? null : queued.removeFirst(), queue.poll());
                    case 4 -> assertEquals(listed.add(text), list.add(text));
                    case 5 -> {
                        jobs.add(text);
                        work.submit(text);
                    }
                    default -> assertEquals(entries.put(key, text), map.put(key, text));
                }
            }
        }
    }

    @AfterEach
    void endThePretence() {
        System.clearProperty(FileIdentity.BOOT_ID_PROPERTY);
    }

    @Test
    void aDamagedHeapIsWholeOrRefused() {
        int whole = 0;
        for (int seed = FIRST_SEED; seed < FIRST_SEED + TRIALS; seed++) {
            long trial = seed;
            try {
                whole += assertTimeoutPreemptively(Await.PATIENCE, () -> runTrial(trial)) ? 1 : 0;
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError("-Dpgas.damage.seed=" + seed + " -Dpgas.damage.trials=1", failure);
            }
        }
        System.out.println(TRIALS + " trials: " + whole + " whole, " + (TRIALS - whole) + " refused");
        assertTrue(TRIALS < 40 || (whole > 0 && whole < TRIALS), "both outcomes occur");
    }

    /** A file that is damaged in its own session and boot is rightly not doubted, so it shows what the trials would see. */
    @Test
    void theControlThatTrustsADamagedHeapIsCaught() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas owner = service.rank(0);
            Contents expected = new Contents();
            expected.entries.put(1L, "x".repeat(5 * HeapImage.ZEROS.capacity()));
            map(owner).putAll(expected.entries);
            ByteBuffer inside = ByteBuffer.wrap(Codec.STRING.encode("x".repeat(HeapImage.ZEROS.capacity())));
            long offset = HeapImage.of(service.heapFile(0)).pages().entrySet().stream()
                    .filter(page -> page.getValue().equals(inside))
                    .findFirst()
                    .orElseThrow()
                    .getKey();
            HeapImage.patch(service.heapFile(0), Map.of(offset, HeapImage.ZEROS));
            assertThrows(AssertionError.class, () -> isWhole(service, true, expected));
        }
    }

    /** Tells whether the heap was opened. */
    private static boolean runTrial(long seed) throws IOException {
        Random random = new Random(new Random(seed).nextLong());
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Path heap = service.heapFile(0);
            Contents expected = new Contents();
            List<HeapImage> past = new ArrayList<>();
            try (Pgas owner = service.rank(0)) {
                expected.write(owner, random);
            }
            past.add(HeapImage.of(heap));
            HeapImage inUse;
            try (Pgas owner = service.rank(0)) {
                expected.write(owner, random);
                past.add(HeapImage.of(heap));
                expected.write(owner, random);
                inUse = HeapImage.of(heap);
            }
            boolean sealed = random.nextInt(3) > 0;
            if (!sealed) {
                HeapImage.patch(heap, inUse.pages());
            }
            HeapImage sound = HeapImage.of(heap);
            HeapImage.patch(heap, damage(sound, past.get(random.nextInt(past.size())), random));
            HeapImage damaged = HeapImage.of(heap);
            switch (random.nextInt(3)) {
                case 0 -> damaged.copyTo(heap);
                case 1 -> damaged.moveTo(heap);
                default ->
                    System.setProperty(FileIdentity.BOOT_ID_PROPERTY, new UUID(seed, random.nextLong()).toString());
            }
            boolean asClient = random.nextBoolean();
            if (!asClient && random.nextBoolean()) {
                // The heap alone must do, without the pins.
                Files.delete(heap.resolveSibling("roster"));
            }
            boolean whole = isWhole(service, asClient, expected);
            assertEquals(sealed && damaged.equals(sound), whole, "just the heaps that are sealed and undamaged open");
            if (!whole) {
                assertEquals(damaged, HeapImage.of(heap), "a refused heap is left untouched");
            }
            return whole;
        }
    }

    private static Map<Long, ByteBuffer> damage(HeapImage now, HeapImage earlier, Random random) {
        List<Long> offsets = List.copyOf(now.pages().keySet());
        Map<Long, ByteBuffer> damage = new HashMap<>();
        int kind = random.nextInt(4);
        for (int left = List.of(0, 1, 1, 1, 2, 5, 20).get(random.nextInt(7)); left > 0; left--) {
            long offset = random.nextInt(10) == 0 ? 0 : offsets.get(random.nextInt(offsets.size()));
            long other = offsets.get(random.nextInt(offsets.size()));
            switch (kind == 3 ? random.nextInt(3) : kind) {
                case 0 -> damage.put(offset, earlier.page(offset));
                case 1 -> damage.put(offset, HeapImage.ZEROS);
                default -> {
                    damage.put(offset, now.page(other));
                    damage.put(other, now.page(offset));
                }
            }
        }
        return damage;
    }

    /** Returns false if the heap is refused outright, and fails if it gives anything but what was written. */
    private static boolean isWhole(InProcessService service, boolean asClient, Contents expected) {
        Pgas member;
        try {
            member = asClient ? service.client() : service.rank(0);
            member.routeKind(0);
        } catch (PgasException refused) {
            assertTrue(refused.getMessage().contains(service.heapFile(0).toString()), refused::getMessage);
            return false;
        }
        assertTrue(expected.equals(Contents.drain(member)), "the contents are those that were written");
        return true;
    }

    private static GlobalMap<Long, String> map(Pgas pgas) {
        return GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
    }
}
