package io.pgas.testing;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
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
 * A cluster's directory, with its sparse files as the pages that hold data. It is gzip around this, in Java's data format:
 *
 * <pre>
 * archive      number of entries:4, then for each: relative path | a file, a directory or a link
 * a file       length:8, then for each page: offset:8 | 4,096 bytes; then -1:8
 * a directory  -2:8
 * a link       -3:8 | target
 * </pre>
 */
public final class PageArchive {
    private static final long END = -1;
    private static final long DIRECTORY = -2;
    private static final long LINK = -3;

    private PageArchive() {}

    public static void write(Path directory, OutputStream archive) throws IOException {
        try (Stream<Path> tree = Files.walk(directory);
                DataOutputStream out = new DataOutputStream(new GZIPOutputStream(archive))) {
            List<Path> entries = tree.skip(1).sorted().toList();
            out.writeInt(entries.size());
            for (Path entry : entries) {
                out.writeUTF(directory.relativize(entry).toString());
                if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
                    out.writeLong(DIRECTORY);
                } else if (Files.isSymbolicLink(entry)) {
                    out.writeLong(LINK);
                    out.writeUTF(Files.readSymbolicLink(entry).toString());
                } else {
                    writeFile(entry, out);
                }
            }
        }
    }

    public static void restore(InputStream archive, Path directory) throws IOException {
        createPrivate(directory);
        try (DataInputStream in = new DataInputStream(new GZIPInputStream(archive))) {
            for (int entries = in.readInt(); entries > 0; entries--) {
                Path path = directory.resolve(in.readUTF());
                long length = in.readLong();
                if (length == DIRECTORY) {
                    createPrivate(path);
                } else if (length == LINK) {
                    Files.createSymbolicLink(path, Path.of(in.readUTF()));
                } else {
                    restoreFile(in, path, length);
                }
            }
        }
    }

    private static void createPrivate(Path directory) throws IOException {
        Files.createDirectories(
                directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }

    private static void restoreFile(DataInputStream in, Path path, long length) throws IOException {
        try (SharedFile file = SharedFile.openOrCreate(path);
                FileChannel channel = FileChannel.open(path, WRITE)) {
            for (long offset = in.readLong(); offset != END; offset = in.readLong()) {
                channel.write(ByteBuffer.wrap(in.readNBytes(PAGE_BYTES)), offset);
            }
            file.setLength(length);
        }
    }

    private static void writeFile(Path path, DataOutputStream out) throws IOException {
        try (SharedFile file = SharedFile.open(path);
                FileChannel channel = FileChannel.open(path)) {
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
