package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A heap in a file, mapped until it is closed. A service's members come by theirs through {@link StoredHeap}. */
public final class HeapFile implements AutoCloseable {
    /** A number that no mapping is given. */
    private static final long NO_MAPPER = 1L << 61;

    private final FormattedHeap heap;
    private final MappedMemory memory;

    /** The session of the {@link TrustMark} that this mapping is part of, or 0 if the heap is not to be sealed. */
    private final long session;

    private boolean closed;

    private HeapFile(HeapHeader header, MappedMemory memory, long session) {
        this.heap = new FormattedHeap(memory, header);
        this.memory = memory;
        this.session = session;
    }

    /** Makes a new heap, where no file is yet. */
    public static HeapFile create(Path path, HeapHeader header, long limit) throws IOException {
        SharedFile file = SharedFile.openOrCreate(path);
        try {
            file.setLength(header.fileBytes());
            // Finds out now, rather than at the first detach, if the file system cannot give memory back.
            file.punchHole(0, HeapHeader.CONTROL_BYTES);
            file.allocate(0, HeapHeader.CONTROL_BYTES);
            MappedMemory memory = new MappedMemory(file, header.fileBytes());
            header.format(memory, limit);
            return new HeapFile(header, memory, 0);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** Maps an existing heap without verifying it, which a job's heap does not need. One that this release cannot read is left untouched. */
    public static HeapFile open(Path path) throws IOException {
        return map(SharedFile.open(path), 0);
    }

    /** Reads a heap's header and changes nothing. Returns null if there is no such file. */
    public static @Nullable HeapHeader peek(Path path) throws IOException {
        try (SharedFile file = SharedFile.open(path)) {
            return readHeader(file);
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    /** Takes the file over, and closes it if it fails. */
    static HeapFile map(SharedFile file, long session) throws IOException {
        try {
            HeapHeader header = readHeader(file, false);
            return new HeapFile(header, new MappedMemory(file, header.fileBytes()), session);
        } catch (IOException | RuntimeException failure) {
            SharedFile again = reopenToSeal(file, session);
            file.close();
            if (again != null) {
                StoredHeap.sealIfLast(again, NO_MAPPER);
            }
            throw failure;
        }
    }

    /** Reads the header of a heap that can be mapped, or migrated. */
    public static HeapHeader readHeader(SharedFile file) throws IOException {
        return readHeader(file, true);
    }

    private static HeapHeader readHeader(SharedFile file, boolean orFormat1) throws IOException {
        long length = file.length();
        if (length >= HeapHeader.CONTROL_BYTES) {
            LongUnaryOperator words = TrustMark.read(file)::word;
            boolean isFormat1 = orFormat1 && Format1Heap.has(words);
            String name = file.path().toString();
            HeapHeader header = isFormat1 ? Format1Heap.header(words, name) : HeapHeader.read(words, name);
            if (length >= (isFormat1 ? Format1Heap.fileBytes(header) : header.fileBytes())) {
                return header;
            }
        }
        throw new PgasException(
                file.path() + " has been cut short, to " + length + " bytes; restore it from a copy, or remove it");
    }

    public FormattedHeap heap() {
        return heap;
    }

    public MappedMemory memory() {
        return memory;
    }

    /**
     * Returns the heap's mark as it is now. Returns null if the file has been removed, moved, replaced or overwritten, so that no
     * later start will see what has been written here.
     */
    public @Nullable TrustMark currentMark() throws IOException {
        SharedFile file = memory.file();
        if (file.isDisplaced() || file.length() < heap.header().fileBytes()) {
            return null;
        }
        TrustMark mark = TrustMark.read(file);
        return mark.session() == session ? mark : null;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            SharedFile again = reopenToSeal(memory.file(), session);
            memory.close(this::announceClosing);
            if (again != null) {
                StoredHeap.sealIfLast(again, memory.mapperId());
            }
        }
    }

    /** A file that has been cut short or overwritten is not touched again. */
    private void announceClosing() {
        try {
            if (currentMark() != null) {
                heap.guards().announceClosing();
            }
        } catch (IOException unknown) {
            System.getLogger("io.pgas").log(Level.DEBUG, "this process will count as dead", unknown);
        }
    }

    private static @Nullable SharedFile reopenToSeal(SharedFile file, long session) {
        try {
            return session == 0 ? null : file.reopen();
        } catch (IOException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot open " + file.path() + " to seal it", failure);
            return null;
        }
    }
}
