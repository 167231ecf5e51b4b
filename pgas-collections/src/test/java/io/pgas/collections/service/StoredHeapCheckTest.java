package io.pgas.collections.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.runtime.StoredHeapCheck;
import io.pgas.testing.Await;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The check of a stored heap, on a file with every kind of structure in it. */
class StoredHeapCheckTest {
    private static final int TRIALS = Integer.getInteger("pgas.check.trials", 1500);
    private static final int PAGE = HeapImage.ZEROS.capacity();
    private static final long FIRST_CELL = 8 << 20;

    private final InProcessService service = new InProcessService(1, RouteKind.MAPPED);
    private final Path file = service.heapFile(0);
    private HeapImage earlier;
    private HeapImage sound;

    @BeforeEach
    void store() throws IOException {
        Pgas pgas = service.rank(0);
        pgas.attach(100);
        write(pgas, 0);
        earlier = HeapImage.of(file);
        write(pgas, 200);
        InProcessService.kill(pgas);
        sound = HeapImage.of(file);
    }

    @AfterEach
    void close() {
        service.close();
    }

    @Test
    void aSoundHeapHasNoProblemsAndIsLeftAsItWas() throws IOException {
        long allocated = allocatedBytes();
        assertEquals(List.of(), StoredHeapCheck.problems(file));
        assertEquals(sound, HeapImage.of(file));
        assertEquals(allocated, allocatedBytes());
    }

    @Test
    void everyPageOfNodesOrSlabsIsMissedIfItIsZeroedOrOlder() throws IOException {
        List<Long> unnoticed = new ArrayList<>();
        int damaged = 0;
        for (long offset : sound.poolPages(FIRST_CELL).keySet()) {
            for (ByteBuffer page : List.of(HeapImage.ZEROS, earlier.page(offset))) {
                if (!page.equals(sound.page(offset))) {
                    damaged++;
                    if (problemsWith(offset, page).isEmpty()) {
                        unnoticed.add(offset);
                    }
                }
            }
        }
        assertTrue(damaged > 50);
        assertEquals(List.of(), unnoticed);
    }

    @Test
    void aKeyThatDoesNotHaveItsHashIsNamedWithItsMap() throws IOException {
        for (long offset : sound.pages().keySet()) {
            int index = new String(sound.page(offset).array(), ISO_8859_1).indexOf("key-301");
            if (index >= 0) {
                assertEquals(
                        List.of("the map \"map\": a key does not have the hash of its entry"),
                        problemsWith(offset, copy(offset).put(index, (byte) 'K')));
                return;
            }
        }
        throw new AssertionError("the key is nowhere");
    }

    @Test
    void aFileThatIsShortOrNoHeapIsAProblem() throws IOException {
        assertFalse(problemsWith(0, HeapImage.ZEROS).isEmpty());
        try (SharedFile cut = SharedFile.open(file)) {
            cut.setLength(FIRST_CELL);
        }
        assertEquals(List.of("the file has been cut short"), StoredHeapCheck.problems(file));
        Files.write(file, new byte[3]);
        assertEquals(List.of("the file has been cut short"), StoredHeapCheck.problems(file));
    }

    /** Words that are in use get a neighbour's value, a flipped bit or anything. */
    @Test
    void itEndsWithAVerdictWhateverTheWordsAreAndBacksNoHole() throws IOException {
        long allocated = allocatedBytes();
        List<Long> offsets = List.copyOf(sound.pages().keySet());
        int noticed = 0;
        for (int seed = 0; seed < TRIALS; seed++) {
            Random random = new Random(seed);
            long offset = offsets.get(random.nextInt(offsets.size()));
            ByteBuffer page = copy(offset);
            for (int words = 1 << random.nextInt(4); words > 0; words--) {
                int index = usedWord(page, random);
                page.putLong(
                        index,
                        switch (random.nextInt(4)) {
                            case 0 -> page.getLong(usedWord(page, random));
                            case 1 -> page.getLong(index) ^ 1L << random.nextInt(Long.SIZE);
                            case 2 -> random.nextLong() >> random.nextInt(Long.SIZE);
                            default -> 0;
                        });
            }
            List<String> problems =
                    assertTimeoutPreemptively(Await.PATIENCE, () -> problemsWith(offset, page), "seed " + seed);
            noticed += problems.isEmpty() ? 0 : 1;
        }
        assertTrue(noticed > TRIALS / 2, "noticed " + noticed);
        assertEquals(allocated, allocatedBytes());
    }

    private static int usedWord(ByteBuffer page, Random random) {
        int index = 0;
        for (int tries = 0; tries < 1000 && (tries == 0 || page.getLong(index) == 0); tries++) {
            index = random.nextInt(PAGE / Long.BYTES) * Long.BYTES;
        }
        return index;
    }

    private ByteBuffer copy(long offset) {
        return ByteBuffer.wrap(sound.page(offset).array().clone()).order(ByteOrder.LITTLE_ENDIAN);
    }

    private List<String> problemsWith(long offset, ByteBuffer page) throws IOException {
        HeapImage.patch(file, Map.of(offset, page));
        try {
            return StoredHeapCheck.problems(file);
        } finally {
            HeapImage.patch(file, Map.of(offset, sound.page(offset)));
        }
    }

    private long allocatedBytes() throws IOException {
        try (SharedFile opened = SharedFile.open(file)) {
            return opened.allocatedBytes();
        }
    }

    private static void write(Pgas pgas, int first) {
        GlobalMap<String, Long> map = GlobalMap.open(pgas, "map", Codec.STRING, Codec.LONG);
        GlobalQueue<Long> queue = GlobalQueue.open(pgas, "queue", Codec.LONG);
        GlobalList<Long> list = GlobalList.open(pgas, "list", Codec.LONG);
        WorkQueue<Long> jobs = WorkQueue.open(pgas, "jobs", Codec.LONG);
        for (long item = first; item < first + 200; item++) {
            map.put("key-" + item, item);
            queue.add(item);
            list.add(item);
            jobs.submit(item);
            if (item % 8 == 7) {
                map.remove("key-" + (item - 1));
                queue.remove(item - 1);
                list.remove(item - 1);
                jobs.poll(Duration.ofDays(1));
                jobs.poll(Duration.ofDays(1)).acknowledge();
            }
        }
    }
}
