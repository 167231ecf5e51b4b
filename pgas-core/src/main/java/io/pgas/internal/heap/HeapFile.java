package io.pgas.internal.heap;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A heap in a file, mapped until it is closed. */
public record HeapFile(FormattedHeap heap, MappedMemory memory) implements AutoCloseable {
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
            return new HeapFile(new FormattedHeap(memory, header), memory);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** Maps an existing heap. One that this release cannot read is left untouched. */
    public static HeapFile open(Path path) throws IOException {
        SharedFile file = SharedFile.open(path);
        try {
            HeapHeader header = readHeader(file);
            MappedMemory memory = new MappedMemory(file, header.fileBytes());
            return new HeapFile(new FormattedHeap(memory, header), memory);
        } catch (IOException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    /** Reads a heap's header and changes nothing. Returns null if there is no such file. */
    public static @Nullable HeapHeader peek(Path path) throws IOException {
        try (SharedFile file = SharedFile.open(path)) {
            return readHeader(file);
        } catch (NoSuchFileException absent) {
            return null;
        }
    }

    private static HeapHeader readHeader(SharedFile file) throws IOException {
        long length = file.length();
        if (length >= HeapHeader.CONTROL_BYTES) {
            MemorySegment control = file.map(HeapHeader.CONTROL_BYTES);
            HeapHeader header = HeapHeader.read(
                    offset -> control.get(JAVA_LONG, offset), file.path().toString());
            if (length >= header.fileBytes()) {
                return header;
            }
        }
        throw new PgasException(
                file.path() + " has been cut short, to " + length + " bytes; restore it from a copy, or remove it");
    }

    /** Tells whether the file has been removed, moved or replaced, so that no later start will see what is written here. */
    public boolean isRemoved() {
        try {
            return memory.file().isDisplaced();
        } catch (IOException unknown) {
            return false;
        }
    }

    @Override
    public void close() {
        memory.close();
    }
}
