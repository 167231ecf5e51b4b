package io.pgas.internal.linux;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** A file in memory that takes no room in any file system, and goes with its process at the latest. */
public final class MemoryFile implements AutoCloseable {
    private static final int CLOSE_ON_EXEC = 1;

    private final long descriptor;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    private MemoryFile(long descriptor) {
        this.descriptor = descriptor;
    }

    /** Makes a file of zeros whose pages are all backed. The label shows in {@code /proc}, and need not be unique. */
    public static MemoryFile create(String label, long length) throws IOException {
        long descriptor;
        try (Arena arena = Arena.ofConfined()) {
            descriptor = Syscalls.MEMFD_CREATE.call(arena.allocateFrom(label).address(), CLOSE_ON_EXEC, 0, 0, 0, 0);
        }
        if (descriptor < 0) {
            throw new IOException(Syscalls.describe(descriptor));
        }
        MemoryFile file = new MemoryFile(descriptor);
        long result = Fallocate.inPieces(
                0, length, (offset, bytes) -> Syscalls.FALLOCATE.call(descriptor, 0, offset, bytes, 0, 0));
        if (result < 0) {
            file.close();
            throw new IOException(Syscalls.describe(result));
        }
        return file;
    }

    /** Returns the name by which this process can open the file, until it is closed. */
    public Path path() {
        return Path.of("/proc/self/fd/" + descriptor);
    }

    /** The memory goes once it is no longer mapped either. */
    @Override
    public void close() {
        if (!isClosed.getAndSet(true)) {
            Syscalls.CLOSE.call(descriptor, 0, 0, 0, 0, 0);
        }
    }
}
