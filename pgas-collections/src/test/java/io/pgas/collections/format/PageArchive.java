package io.pgas.collections.format;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static java.nio.file.StandardOpenOption.WRITE;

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
 * The sparse files of a cluster's directory, as the pages that hold data. It is gzip around this, in Java's data format:
 *
 * <pre>
 * number of files:4, then for each: name | length:8, then for each page: offset:8 | 4,096 bytes; then -1:8
 * </pre>
 */
final class PageArchive {
    private static final long END = -1;

    private PageArchive() {}

    static void write(Path directory, OutputStream archive) throws IOException {
        try (Stream<Path> entries = Files.list(directory);
                DataOutputStream out = new DataOutputStream(new GZIPOutputStream(archive))) {
            List<Path> files = entries.sorted().toList();
            out.writeInt(files.size());
            for (Path file : files) {
                writeFile(file, out);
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

    private static void writeFile(Path path, DataOutputStream out) throws IOException {
        try (SharedFile file = SharedFile.open(path);
                FileChannel channel = FileChannel.open(path)) {
            out.writeUTF(path.getFileName().toString());
            out.writeLong(file.length());
            for (long offset = file.nextData(0); offset >= 0; offset = file.nextData(offset + PAGE_BYTES)) {
                ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
                channel.read(page, offset);
                out.writeLong(offset);
                out.write(page.array());
            }
            out.writeLong(END);
        }
    }
}
