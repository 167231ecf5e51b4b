package io.pgas.collections.format;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.linux.SharedFile;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The sparse files of a cluster's directory, as their reserved pages. It is gzip around this, in Java's data format:
 *
 * <pre>
 * number of files:4, then for each: name | length:8, then for each page: offset:8 | 4,096 bytes; then -1:8
 * </pre>
 */
final class PageArchive {
    private static final long END = -1;

    /** A zone fills from its start, so nothing lies beyond a hole of this size. */
    private static final long LONGEST_HOLE = 16 << 20;

    private PageArchive() {}

    /** Archives the files and leaves them all holes: a reserved page that was never written shows only when it is punched. */
    static void drain(Path directory, OutputStream archive) throws IOException {
        try (Stream<Path> entries = Files.list(directory);
                DataOutputStream out = new DataOutputStream(new GZIPOutputStream(archive))) {
            List<Path> files = entries.sorted().toList();
            out.writeInt(files.size());
            for (Path file : files) {
                drainFile(file, out);
            }
        }
    }

    static void restore(InputStream archive, Path directory) throws IOException {
        Files.createDirectory(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        try (DataInputStream in = new DataInputStream(new GZIPInputStream(archive))) {
            for (int files = in.readInt(); files > 0; files--) {
                Path path = directory.resolve(in.readUTF());
                try (SharedFile file = SharedFile.openOrCreate(path);
                        FileChannel channel = FileChannel.open(path, WRITE)) {
                    long length = in.readLong();
                    for (long offset = in.readLong(); offset != END; offset = in.readLong()) {
                        channel.write(ByteBuffer.wrap(in.readNBytes(PAGE_BYTES)), offset);
                    }
                    file.setLength(length);
                }
            }
        }
    }

    private static void drainFile(Path path, DataOutputStream out) throws IOException {
        List<Long> starts = List.of(0L);
        if (path.toString().endsWith(".heap")) {
            HeapHeader header = HeapFile.peek(path);
            long segments = header.fileBytes() - header.zoneBytes();
            starts = List.of(0L, segments - header.zoneBytes() / 4, segments);
        }
        try (SharedFile file = SharedFile.open(path);
                FileChannel channel = FileChannel.open(path)) {
            out.writeUTF(path.getFileName().toString());
            out.writeLong(file.length());
            for (long start : starts) {
                for (long offset = start, last = start; offset - last < LONGEST_HOLE; offset += PAGE_BYTES) {
                    ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
                    channel.read(page, offset);
                    long before = file.allocatedBytes();
                    file.punchHole(offset, PAGE_BYTES);
                    if (file.allocatedBytes() < before) {
                        out.writeLong(offset);
                        out.write(page.array());
                        last = offset;
                    }
                }
            }
            out.writeLong(END);
            if (file.allocatedBytes() != 0) {
                throw new IOException(path + " has " + file.allocatedBytes() + " bytes where none were looked for");
            }
        }
    }
}
