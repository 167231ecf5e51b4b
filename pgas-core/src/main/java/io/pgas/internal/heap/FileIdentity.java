package io.pgas.internal.heap;

import static io.pgas.internal.heap.HeapChecksum.mix;

import io.pgas.internal.linux.FileStatus;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Names a boot and a file, each in one word. The kernel shows every write to the same file in the same boot, whoever has died.
 *
 * <p>A copy is told by its file system, inode and time of birth. But {@code cp} onto an existing file keeps all three, and writes through
 * a mapping change the other times just as {@code cp} does. So the file gets a <i>canary</i>: storage past its end, which no copy
 * carries, and which the truncation that begins an overwrite frees. The low bit of a file's word says that it was given one.
 */
public final class FileIdentity {
    /** Tests pretend a reboot by setting this system property to a new UUID. */
    public static final String BOOT_ID_PROPERTY = "io.pgas.internal.bootId";

    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    /** More than a file system adds to a file for its own bookkeeping in the moment that a probe takes. */
    private static final long CANARY_BYTES = 4L * Memory.PAGE_BYTES;

    private static final long HAS_CANARY = 1;

    private FileIdentity() {}

    static long boot() throws IOException {
        String pretended = System.getProperty(BOOT_ID_PROPERTY);
        UUID id = UUID.fromString(
                pretended != null ? pretended : Files.readString(BOOT_ID).strip());
        return mix(id.getMostSignificantBits()) ^ id.getLeastSignificantBits();
    }

    /** Gives a file a canary if there is room, and returns the file's word. */
    static long register(SharedFile file) throws IOException {
        return identity(file) | (tryToAddCanary(file) ? HAS_CANARY : 0);
    }

    /** Tells whether this is the file that had that word, and has not been overwritten since. Nobody else may be using it. */
    static boolean isSameFile(SharedFile file, long word) throws IOException {
        return (word & ~HAS_CANARY) == identity(file) && ((word & HAS_CANARY) == 0 || !hasLostCanary(file));
    }

    private static long identity(SharedFile file) throws IOException {
        FileStatus status = file.status();
        return mix(mix(mix(status.fileSystem()) ^ status.inode()) ^ status.birthNanos()) & ~HAS_CANARY;
    }

    /** Storage past the end shows only in that allocating it again takes no more. */
    private static boolean hasLostCanary(SharedFile file) throws IOException {
        long before = file.allocatedBytes();
        boolean lost = tryToAddCanary(file) && file.allocatedBytes() - before >= CANARY_BYTES;
        if (lost) {
            // The next to ask must get the same answer.
            file.setLength(file.length());
        }
        return lost;
    }

    private static boolean tryToAddCanary(SharedFile file) {
        try {
            file.allocatePastEnd(CANARY_BYTES);
            return true;
        } catch (IOException full) {
            return false;
        }
    }
}
