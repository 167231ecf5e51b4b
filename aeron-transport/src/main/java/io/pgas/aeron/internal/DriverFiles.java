package io.pgas.aeron.internal;

import io.aeron.driver.buffer.LogFactory;
import io.aeron.driver.buffer.RawLog;
import io.aeron.logbuffer.LogBufferDescriptor;
import io.pgas.PgasException;
import io.pgas.internal.linux.MemoryFile;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.IoUtil;

/**
 * Makes the driver's files. Only this process opens them, so they are in memory and in no file system: heaps that have
 * filled theirs cannot keep a peer out, and a kill leaves nothing behind. All their pages are backed before they are mapped.
 */
final class DriverFiles implements LogFactory {
    static final int PAGE_SIZE = 4096;

    /** What the terms of the links that have grown may add up to, in each direction. A log has three of them. */
    private static final int GROWN_TERM_BYTES = 4 * Sizing.MAX_GROWN_TERM;

    private final AtomicInteger grownSending = new AtomicInteger();
    private final AtomicInteger grownReceiving = new AtomicInteger();
    private final int usualTerm;
    private final Path directory;
    private final List<Path> links = new ArrayList<>();
    private final Set<MemoryFile> open = ConcurrentHashMap.newKeySet();

    DriverFiles(Path directory, int usualTerm) {
        this.usualTerm = usualTerm;
        this.directory = directory;
    }

    /** Maps a new file that Aeron's client will look for under that name in the directory. */
    MappedByteBuffer mapNew(String name, long length) {
        MemoryFile file = create("control", length);
        try {
            links.add(Files.createSymbolicLink(directory.resolve(name), file.path()));
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot write in " + directory + " (" + failure + "): check that PGAS_DIR is writable", failure);
        }
        return IoUtil.mapExistingFile(file.path().toFile(), name);
    }

    @Override
    public RawLog newPublication(long correlationId, int termLength, boolean sparse) {
        return newLog("publication", termLength, grownSending, termLength > usualTerm);
    }

    @Override
    public RawLog newImage(long correlationId, int termLength, boolean sparse) {
        // The length comes off the wire, and must not be able to take all the memory.
        if (termLength > Sizing.MAX_GROWN_TERM) {
            throw new IllegalArgumentException("a sender asked for terms of " + termLength + " bytes");
        }
        LogBufferDescriptor.checkTermLength(termLength);
        return newLog("image", termLength, grownReceiving, termLength > Sizing.MAX_TERM);
    }

    @Override
    public void close() {
        links.forEach(link -> IoUtil.delete(link.toFile(), true));
        links.clear();
        open.forEach(this::close);
    }

    private RawLog newLog(String role, int termLength, AtomicInteger grownBytes, boolean isGrown) {
        int charge = isGrown ? termLength : 0;
        if (grownBytes.get() + charge > GROWN_TERM_BYTES) {
            throw new IllegalArgumentException("no further link may have terms of " + termLength + " bytes");
        }
        long length = LogBufferDescriptor.computeLogLength(termLength, PAGE_SIZE);
        MemoryFile file = create(role, length);
        try {
            RawLog log = new MemoryLog(file.path(), termLength, () -> {
                close(file);
                grownBytes.addAndGet(-charge);
            });
            grownBytes.addAndGet(charge);
            return log;
        } catch (IOException failure) {
            close(file);
            throw shortage(length, failure);
        }
    }

    private MemoryFile create(String role, long length) {
        try {
            MemoryFile file = MemoryFile.create("pgas-aeron-" + role, length);
            open.add(file);
            return file;
        } catch (IOException failure) {
            throw shortage(length, failure);
        }
    }

    private void close(MemoryFile file) {
        open.remove(file);
        file.close();
    }

    private static PgasException shortage(long length, IOException cause) {
        return new PgasException(
                "cannot reserve " + length + " bytes for Aeron (" + cause.getMessage()
                        + "): free some memory, or raise this process's limits on files",
                cause);
    }
}
