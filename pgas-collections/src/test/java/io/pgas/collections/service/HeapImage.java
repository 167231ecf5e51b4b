package io.pgas.collections.service;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.linux.SharedFile;
import io.pgas.internal.memory.Zone;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A sparse file at one moment, as its pages that are not all zero, by offset. */
record HeapImage(long length, SortedMap<Long, ByteBuffer> pages) {
    static final ByteBuffer ZEROS = ByteBuffer.allocate(PAGE_BYTES).asReadOnlyBuffer();

    static HeapImage of(Path path) throws IOException {
        SortedMap<Long, ByteBuffer> pages = new TreeMap<>();
        try (SharedFile file = SharedFile.open(path);
                FileChannel channel = FileChannel.open(path)) {
            for (long offset = file.nextData(0); offset >= 0; offset = file.nextData(offset + PAGE_BYTES)) {
                ByteBuffer page = ByteBuffer.allocate(PAGE_BYTES);
                channel.read(page, offset);
                if (!page.clear().equals(ZEROS)) {
                    pages.put(offset, page);
                }
            }
            return new HeapImage(file.length(), pages);
        }
    }

    /** Changes pages of a file in place, as its disk would. */
    static void patch(Path path, Map<Long, ByteBuffer> pages) throws IOException {
        try (FileChannel channel = FileChannel.open(path, WRITE)) {
            for (Map.Entry<Long, ByteBuffer> page : pages.entrySet()) {
                channel.write(page.getValue().duplicate(), page.getKey());
            }
        }
    }

    /** Returns the pages of the pool zone, from so many bytes into it on. */
    SortedMap<Long, ByteBuffer> poolPages(long from) {
        ByteBuffer first = page(0).duplicate().order(ByteOrder.LITTLE_ENDIAN);
        Zone pools = HeapHeader.read(offset -> first.getLong((int) offset), "the image")
                .poolZone();
        return pages.subMap(pools.start() + from, pools.end());
    }

    ByteBuffer page(long offset) {
        return pages.getOrDefault(offset, ZEROS);
    }

    /** Does what {@code cp} does: an existing file keeps its inode. */
    void copyTo(Path path) throws IOException {
        try (SharedFile file = SharedFile.openOrCreate(path)) {
            file.setLength(0);
            patch(path, pages);
            file.setLength(length);
        }
    }

    /** Does what {@code mv} does: an existing file is replaced. */
    void moveTo(Path path) throws IOException {
        Path next = path.resolveSibling("restoring");
        copyTo(next);
        Files.move(next, path, StandardCopyOption.REPLACE_EXISTING);
    }

    @Override
    public String toString() {
        return pages.size() + " pages with the hash " + pages.hashCode();
    }
}
