package io.pgas.replication;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.internal.backup.CheckedBackup;
import io.pgas.collections.internal.backup.Restore;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.heap.StoredHeap;
import io.pgas.internal.host.HolderFiles;
import io.pgas.internal.linux.FileStatus;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.StoredHeapCheck;
import io.pgas.testing.Await;
import io.pgas.testing.PageArchive;
import io.pgas.testing.Scratch;
import io.pgas.testing.StoredService;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What release 0.2.0 stored opens whole and goes on working. If this fails, the change has broken users' data: mend the code.
 * <b>A released fixture is never made anew.</b>
 */
class Format2Test {
    /** Where a heap's header names its file. */
    private static final int FILE_WORD = 120;

    @Test
    void aServiceWithOneCopyOpensWhole() throws IOException, InterruptedException {
        try (Scratch scratch = Scratch.inSharedMemory()) {
            Path directory = StoredService.directory(scratch.path());
            unpack(Format2.DIRECT, directory);
            try (StoredService service = new StoredService(scratch.path())) {
                // The sweep comes first, so that whatever it would wrongly free is missed.
                ClusterSweep.run(service.cluster(), Await.PATIENCE)
                        .forEach(tally -> assertEquals(List.of(), tally.obstacles()));
                Format2Check.assertOpenedWhole(service.rank(0));
            }
            for (int rank = 0; rank < StoredService.SIZE; rank++) {
                assertEquals(List.of(), StoredHeapCheck.problems(directory.resolve("rank-" + rank + ".heap")));
            }
        }
    }

    /** This is an upgrade. It needs the voters' files, and the epochs and logs of the copies. */
    @Test
    @Tag("slow")
    void aReplicatedServiceOpensWholeWhereItWas() throws InterruptedException {
        try (Holders holders = new Holders(Format2.HOLDERS, (files, _) -> unpackAsOriginal(files))) {
            awaitReady(holders);
            Format2Check.assertOpenedWhole(holders.holder(0));
        }
    }

    /** This is a move to other hosts. It needs the seals of the copies. */
    @Test
    @Tag("slow")
    void aReplicatedServiceIsRebuiltWholeFromCopiesOfItsFiles() throws InterruptedException {
        try (Holders holders = new Holders(Format2.HOLDERS, Format2Test::unpackAsCopy)) {
            awaitReady(holders);
            Format2Check.assertOpenedWhole(holders.holder(0));
        }
    }

    @Test
    void aBackupIsRestoredWholeWithOneCopy(@TempDir Path directory) throws IOException, InterruptedException {
        try (Scratch scratch = Scratch.inSharedMemory();
                StoredService service = new StoredService(scratch.path())) {
            restoreAndCheck(service.rank(0), directory);
        }
    }

    @Test
    @Tag("slow")
    void aBackupIsRestoredWholeWithThreeCopies(@TempDir Path directory) throws IOException, InterruptedException {
        try (Holders holders = new Holders(Format2.HOLDERS)) {
            restoreAndCheck(holders.holder(0), directory);
        }
    }

    private static void restoreAndCheck(Pgas rank, Path directory) throws IOException, InterruptedException {
        Path file = directory.resolve("backup");
        try (InputStream backup = new GZIPInputStream(Format2Test.class.getResourceAsStream(Format2.BACKUP))) {
            Files.copy(backup, file);
        }
        try (FileChannel channel = FileChannel.open(file)) {
            Restore.run(((Cluster) rank).structures(), CheckedBackup.read(channel, "the backup", _ -> {}), _ -> {});
        }
        Format2Check.assertRestoredWhole(rank);
    }

    private static void awaitReady(Holders holders) {
        Pgas member = holders.holder(0);
        Await.until(
                () -> ClusterUsage.of(member).isReady(),
                () -> ClusterUsage.of(member).problems().toString());
    }

    private static void unpack(String resource, Path directory) throws IOException {
        try (InputStream archive = Format2Test.class.getResourceAsStream(resource)) {
            PageArchive.restore(archive, directory);
        }
    }

    private static void unpackAsCopy(HolderFiles files, PgasConfig.Builder settings) throws IOException {
        unpack(Format2.holder(files.rank()), files.directory());
        settings.acceptLoss("service/" + HexFormat.of().toHexDigits(files.service()));
    }

    /**
     * A holder knows its files by their inodes, which no archive keeps. So this stores the new ones. It repeats the formulas of release
     * 0.2.0, since with others an upgraded holder would take its own files for copies.
     */
    private static void unpackAsOriginal(HolderFiles files) throws IOException {
        unpack(Format2.holder(files.rank()), files.directory());
        Path voter = files.file("voter");
        Map<String, Object> link =
                Files.readAttributes(voter.resolve("identity"), "unix:ino,creationTime", NOFOLLOW_LINKS);
        long birth = ((FileTime) link.get("creationTime")).to(TimeUnit.NANOSECONDS);
        HolderFiles.writeNumber(voter.resolve("place"), (long) link.get("ino") * 31 + birth);

        StoredHeap.markNew(files.file("heap"));
        StoredHeap.markNew(files.file("copies"));
        try (SharedFile file = SharedFile.open(files.file("copies"));
                Arena arena = Arena.ofConfined()) {
            MemorySegment word = arena.allocate(JAVA_LONG);
            file.read(FILE_WORD, word);
            FileStatus status = file.status();
            long identity = mix(mix(mix(status.fileSystem()) ^ status.inode()) ^ status.birthNanos());
            assertEquals(identity | 1, word.get(JAVA_LONG, 0) | 1);
        }
    }

    private static long mix(long word) {
        long mixed = (word ^ word >>> 30) * 0xBF58476D1CE4E5B9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
        return mixed ^ mixed >>> 31;
    }
}
