package io.pgas.collections.internal.backup;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.collections.internal.counter.CounterContents;
import io.pgas.collections.internal.counter.CounterKind;
import io.pgas.collections.internal.list.ListKind;
import io.pgas.collections.internal.lock.LockContents;
import io.pgas.collections.internal.lock.LockKind;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Contents;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.RestoredName;
import io.pgas.collections.internal.names.Structure;
import io.pgas.collections.internal.queue.QueueContents;
import io.pgas.collections.internal.queue.QueueKind;
import io.pgas.collections.internal.work.WorkContents;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.steps.ArrayWorld;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.zip.Checksum;

/**
 * Fuzzes the reader of backups, with checksums that are always zero. Bytes are refused with their name and a remedy; or else they are
 * exactly what the writer makes of their contents, which can be loaded.
 */
public final class BackupTarget {
    private static final String NAME = "the file";
    private static final int HEAP_PAGES = 200;

    private BackupTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        accepts(input);
    }

    static boolean accepts(byte[] input) throws IOException {
        ByteArrayOutputStream again = new ByteArrayOutputStream();
        try {
            DumpStream.Reader reader = reader(input);
            DumpStream.Writer writer = new DumpStream.Writer(again, reader.id(), new NoChecksum());
            reader.readInto(writer);
            writer.finish();
        } catch (PgasException refused) {
            assertTrue(
                    refused.getMessage().startsWith(NAME)
                            && refused.getMessage().contains("; "),
                    refused::getMessage);
            return false;
        }
        assertArrayEquals(input, again.toByteArray());
        try {
            reader(input).readInto(new Loading(new ArrayWorld(2, HEAP_PAGES).join(-1, rank -> rank == 0)));
        } catch (OutOfGlobalMemoryException tinyHeap) {
            // A restore reports that, and undoes its work.
        }
        return true;
    }

    static List<byte[]> seeds() {
        Map<Kind, Item> items = Map.of(
                MapKind.INSTANCE,
                Item.entry(new byte[] {1}, new byte[] {2, 3}),
                QueueKind.INSTANCE,
                QueueContents.element(new byte[] {4}),
                ListKind.INSTANCE,
                Item.of(0, new byte[] {5}, 2),
                WorkKind.INSTANCE,
                WorkContents.job(new byte[] {6}, 3),
                CounterKind.INSTANCE,
                CounterContents.value(-7),
                LockKind.INSTANCE,
                LockContents.lastToken(8));
        return Kind.all().stream().map(kind -> seed(kind, items.get(kind))).toList();
    }

    private static byte[] seed(Kind kind, Item item) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DumpStream.Writer writer = new DumpStream.Writer(bytes, 1, new NoChecksum());
        for (String name : List.of("discarded", "kept \u00e9")) {
            writer.begin(Descriptor.of(
                    name,
                    kind,
                    kind.contents().isValidParameter(0) ? 0 : 500,
                    Placement.everywhere(3),
                    List.of("codec")));
            // A topic has no items.
            if (item != null) {
                writer.items(2, List.of(item, item));
            }
            writer.end(!name.equals("discarded"));
        }
        writer.finish();
        return bytes.toByteArray();
    }

    private static DumpStream.Reader reader(byte[] input) throws IOException {
        return new DumpStream.Reader(new ByteArrayInputStream(input), NAME, new NoChecksum());
    }

    private static final class Loading implements DumpSink {
        private final Cluster cluster;
        private Contents.Loader loader;

        Loading(Cluster cluster) {
            this.cluster = cluster;
        }

        @Override
        public void begin(Descriptor dumped) {
            Descriptor structure = dumped.kind().contents().resize(dumped, cluster);
            new RestoredName(cluster, structure).reserve();
            loader = structure.kind().contents().loader(Structure.listed(cluster, structure));
        }

        @Override
        public void items(int rank, List<Item> batch) {
            loader.load(rank, batch);
        }

        @Override
        public void end(boolean kept) {}
    }

    private static final class NoChecksum implements Checksum {
        @Override
        public void update(int oneByte) {}

        @Override
        public void update(byte[] bytes, int offset, int length) {}

        @Override
        public long getValue() {
            return 0;
        }

        @Override
        public void reset() {}
    }
}
