package io.pgas.aeron.internal;

import static io.aeron.logbuffer.LogBufferDescriptor.LOG_META_DATA_LENGTH;
import static io.aeron.logbuffer.LogBufferDescriptor.PARTITION_COUNT;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.aeron.driver.buffer.RawLog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** The driver's view of a log in a file that exists already, which Aeron's own class insists on creating. */
final class MemoryLog implements RawLog {
    private final Path file;
    private final int termLength;
    private final Runnable closeFile;
    private final MappedByteBuffer mapping;
    private final UnsafeBuffer[] terms = new UnsafeBuffer[PARTITION_COUNT];
    private final UnsafeBuffer metaData;
    private boolean isFreed;

    /** Maps a file that has the terms at its start and the metadata at its end. */
    MemoryLog(Path file, int termLength, Runnable closeFile) throws IOException {
        this.file = file;
        this.termLength = termLength;
        this.closeFile = closeFile;
        try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
            this.mapping = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
        }
        Arrays.setAll(terms, term -> new UnsafeBuffer(mapping, term * termLength, termLength));
        this.metaData = new UnsafeBuffer(mapping, mapping.capacity() - LOG_META_DATA_LENGTH, LOG_META_DATA_LENGTH);
    }

    @Override
    public int termLength() {
        return termLength;
    }

    @Override
    public UnsafeBuffer[] termBuffers() {
        return terms;
    }

    @Override
    public UnsafeBuffer metaData() {
        return metaData;
    }

    @Override
    public ByteBuffer[] sliceTerms() {
        ByteBuffer[] slices = new ByteBuffer[PARTITION_COUNT];
        Arrays.setAll(slices, term -> mapping.slice(term * termLength, termLength));
        return slices;
    }

    @Override
    public String fileName() {
        return file.toString();
    }

    @Override
    public boolean free() {
        if (!isFreed) {
            isFreed = true;
            // A late access then fails its bounds check, where it would touch unmapped memory.
            Arrays.stream(terms).forEach(term -> term.wrap(0, 0));
            metaData.wrap(0, 0);
            BufferUtil.free(mapping);
            closeFile.run();
        }
        return true;
    }

    @Override
    public void close() {
        free();
    }
}
