package io.pgas.internal.heap;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs on a tmpfs and on a disk, which differ in how they treat holes and storage past a file's end. */
@ParameterizedClass
@MethodSource("fileSystems")
class StoredHeapTest {
    private static final HeapHeader HEADER = new HeapHeader(new UUID(1, 2), 0, 1, true, 1 << 20);
    private static final long WORD = HEADER.poolZone().start();

    private final Path directory;
    private final Path path;

    StoredHeapTest(Path base) throws IOException {
        directory = Files.createTempDirectory(base, "stored-heap");
        path = directory.resolve("heap");
    }

    static List<Path> fileSystems() {
        return List.of(Path.of("/dev/shm"), Path.of(System.getProperty("java.io.tmpdir")));
    }

    @BeforeEach
    void createHeap() throws IOException {
        HeapFile.create(path, HEADER, HEADER.zoneBytes()).close();
        StoredHeap.markNew(path);
    }

    @AfterEach
    void cleanUp() throws IOException {
        System.clearProperty(FileIdentity.BOOT_ID_PROPERTY);
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(directory);
    }

    @Test
    void aHeapWhoseMapperDiedIsTrustedUntilTheNextBoot() throws IOException {
        die(map());
        assertNull(distrust());
        die(map());
        reboot();
        assertRefused("its host went down");
    }

    @Test
    void onlyTheLastMapperSealsAndTheNextEndsTheSeal() throws IOException {
        HeapFile first = map();
        HeapFile last = map();
        first.close();
        last.memory().putLongVolatile(WORD, 7);
        assertNotEquals(0, last.heap().session());
        last.close();
        reboot();
        HeapFile next = map();
        assertEquals(7, next.memory().getLongVolatile(WORD));
        die(next);
        reboot();
        assertRefused("its host went down");
    }

    @Test
    void aSealedHeapIsTrustedInAnyFileWhateverItsHoles() throws IOException {
        map().close();
        byte[] sealed = Files.readAllBytes(path);
        Files.delete(path);
        Files.write(path, sealed);
        reboot();
        assertNull(distrust());
    }

    @Test
    void aSealCoversEveryZoneAndWhatWasAHole() throws IOException {
        map().close();
        for (long offset : List.of(HeapHeader.LIMIT, WORD, HEADER.metadataZone().start(), HEADER.fileBytes() - 1)) {
            flip(offset);
            assertRefused("checksum");
            flip(offset);
            assertNull(distrust());
        }
    }

    @Test
    void aCopyOfAHeapInUseIsRefusedHoweverItIsPutBack() throws IOException {
        HeapFile heap = map();
        byte[] copy = Files.readAllBytes(path);
        die(heap);
        Object inode = Files.getAttribute(path, "unix:ino");
        Files.write(path, copy);
        assertEquals(inode, Files.getAttribute(path, "unix:ino"));
        assertRefused("is a copy");

        // A disk gives the inode's number out again.
        Files.delete(path);
        Files.write(path, copy);
        assertRefused("is a copy");

        Files.move(Files.write(directory.resolve("other"), copy), path, REPLACE_EXISTING);
        assertRefused("is a copy");
    }

    @Test
    void aMapperDoesNotSealWhatWasCopiedOverItsHeap() throws IOException {
        try (HeapFile _ = map()) {
            Files.write(path, Files.readAllBytes(path));
        }
        assertRefused("is a copy");
    }

    @Test
    void nobodyJoinsTheMappersOfAHeapThatHasBeenOverwritten() throws IOException {
        map().close();
        byte[] sealed = Files.readAllBytes(path);
        try (HeapFile heap = map()) {
            Files.write(path, sealed);
            assertNull(heap.currentMark());
            assertTrue(assertThrows(PgasException.class, this::distrust)
                    .getMessage()
                    .contains("overwritten"));
        }
        assertNull(distrust());
    }

    @Test
    void aMapperThatKnowsNoMarksKeepsNewcomersAndTheSealAway() throws IOException {
        HeapFile heap = map();
        try (HeapFile _ = HeapFile.open(path)) {
            heap.close();
            assertTrue(assertThrows(PgasException.class, this::distrust)
                    .getMessage()
                    .contains("earlier release"));
        }
        reboot();
        assertRefused("its host went down");
    }

    @Test
    void nobodyComesInBehindOneWhoIsStillJudging() throws IOException {
        try (StoredHeap _ = StoredHeap.tryLock(path)) {
            assertNull(StoredHeap.tryLock(path));
        }
    }

    @Test
    void mappersThatComeAndGoTogetherNeverWriteUnderASealAndLeaveOne() throws Exception {
        int threads = 3;
        int rounds = 40;
        int visits = 2;
        Callable<Boolean> mapper = () -> {
            for (int visit = 0; visit < visits; visit++) {
                try (HeapFile heap = map()) {
                    heap.memory().getAndAddLong(WORD, 1);
                    LockSupport.parkNanos(50_000);
                    assertNotEquals(0, heap.heap().session());
                }
            }
            return true;
        };
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            for (int round = 0; round < rounds; round++) {
                for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(threads, mapper))) {
                    done.get();
                }
                reboot();
                assertNull(distrust());
            }
        }
        try (HeapFile heap = map()) {
            assertEquals((long) threads * rounds * visits, heap.memory().getLongVolatile(WORD));
        }
    }

    private HeapFile map() throws IOException {
        while (true) {
            try (StoredHeap heap = StoredHeap.tryLock(path)) {
                if (heap != null) {
                    assertNull(heap.distrust());
                    return heap.map();
                }
            }
            LockSupport.parkNanos(50_000);
        }
    }

    private String distrust() throws IOException {
        try (StoredHeap heap = StoredHeap.tryLock(path)) {
            return heap.distrust();
        }
    }

    /** Asks twice, since judging must neither change the file nor use the evidence up. */
    private void assertRefused(String reason) throws IOException {
        byte[] before = Files.readAllBytes(path);
        for (int time = 0; time < 2; time++) {
            String distrust = String.valueOf(distrust());
            assertTrue(distrust.contains(reason), distrust);
        }
        assertArrayEquals(before, Files.readAllBytes(path));
    }

    private void flip(long offset) throws IOException {
        byte flipped = (byte) ~Files.readAllBytes(path)[(int) offset];
        try (FileChannel file = FileChannel.open(path, WRITE)) {
            file.write(ByteBuffer.wrap(new byte[] {flipped}), offset);
        }
    }

    /** Drops the mapping and its locks, as the kernel does after a kill. */
    private static void die(HeapFile heap) {
        heap.memory().close();
    }

    private static void reboot() {
        System.setProperty(FileIdentity.BOOT_ID_PROPERTY, UUID.randomUUID().toString());
    }
}
