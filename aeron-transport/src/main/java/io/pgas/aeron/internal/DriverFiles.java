package io.pgas.aeron.internal;

import io.aeron.driver.buffer.FileStoreLogFactory;
import io.aeron.driver.buffer.LogFactory;
import io.aeron.driver.buffer.RawLog;
import io.aeron.logbuffer.LogBufferDescriptor;
import io.pgas.PgasException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.agrona.ErrorHandler;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;

/**
 * Makes the driver's files. Each gets all its pages through {@code write}, which fails cleanly on a full file system,
 * before anything touches its mapping, which would not.
 */
final class DriverFiles implements LogFactory {
    static final int PAGE_SIZE = 4096;

    private final Path directory;
    private final AsciiPath asciiDirectory;
    private final FileStoreLogFactory sparseLogs;
    private final ByteBuffer zeros = ByteBuffer.allocateDirect(64 << 10);

    DriverFiles(Path directory, ErrorHandler errors) {
        this.directory = directory;
        AtomicCounter mappedBytes = new AtomicCounter(new UnsafeBuffer(ByteBuffer.allocateDirect(128)), 0);
        asciiDirectory = AsciiPath.of(directory);
        sparseLogs = new FileStoreLogFactory(asciiDirectory.name(), PAGE_SIZE, false, 0, errors, mappedBytes);
    }

    MappedByteBuffer mapNew(String name, long length) {
        File file = directory.resolve(name).toFile();
        reserve(file.toPath(), length);
        return IoUtil.mapExistingFile(file, name);
    }

    @Override
    public RawLog newPublication(long correlationId, int termLength, boolean sparse) {
        return reserved(sparseLogs.newPublication(correlationId, termLength, true));
    }

    @Override
    public RawLog newImage(long correlationId, int termLength, boolean sparse) {
        // The length comes off the wire, and must not be able to take all the space.
        if (termLength > Sizing.MAX_TERM) {
            throw new IllegalArgumentException("a sender asked for terms of " + termLength + " bytes");
        }
        LogBufferDescriptor.checkTermLength(termLength);
        return reserved(sparseLogs.newImage(correlationId, termLength, true));
    }

    @Override
    public void close() {
        sparseLogs.close();
        asciiDirectory.close();
    }

    private RawLog reserved(RawLog log) {
        try {
            reserve(Path.of(log.fileName()), LogBufferDescriptor.computeLogLength(log.termLength(), PAGE_SIZE));
            return log;
        } catch (PgasException noSpace) {
            log.close();
            throw noSpace;
        }
    }

    private void reserve(Path file, long length) {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (long left = length; left > 0; ) {
                left -= channel.write(zeros.clear().limit((int) Math.min(left, zeros.capacity())));
            }
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot reserve " + length + " bytes for Aeron in " + directory + " (" + failure.getMessage()
                            + "): free some space there, enlarge it, or set PGAS_DIR to a larger file system",
                    failure);
        }
    }
}
