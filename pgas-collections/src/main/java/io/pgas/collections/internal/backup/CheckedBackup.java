package io.pgas.collections.internal.backup;

import io.pgas.PgasException;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A backup's file that has been read through and found sound.
 *
 * @param structures those that it keeps, as they were where it was taken
 */
public record CheckedBackup(
        SeekableByteChannel file, String name, long id, List<Descriptor> structures, Totals totals) {
    /**
     * Reads a file from its start, and leaves it open.
     *
     * @param name what to call the file in an error
     * @param progress is told how many items have been read so far
     * @throws io.pgas.PgasException if it is no backup that this release can restore
     */
    public static CheckedBackup read(SeekableByteChannel file, String name, LongConsumer progress) throws IOException {
        DumpStream.Reader reader = open(file, name);
        var census = new DumpSink() {
            final List<Descriptor> structures = new ArrayList<>();
            Totals totals = Totals.NONE;
            long items;

            @Override
            public void begin(Descriptor structure) {
                structures.add(structure);
                items = 0;
            }

            @Override
            public void items(int rank, List<Item> batch) {
                items += batch.size();
                progress.accept(totals.items() + items);
            }

            @Override
            public void end(boolean kept) {
                if (kept) {
                    totals = totals.plusStructure(items);
                } else {
                    structures.removeLast();
                }
            }
        };
        reader.readInto(census);
        return new CheckedBackup(file, name, reader.id(), census.structures, census.totals);
    }

    /** Reads the file again, which is checked again on the way. */
    void readInto(DumpSink sink) throws IOException {
        DumpStream.Reader reader = open(file, name);
        if (reader.id() != id) {
            throw new PgasException(name + " was overwritten while it was being restored; run the restore again");
        }
        reader.readInto(sink);
    }

    private static DumpStream.Reader open(SeekableByteChannel file, String name) throws IOException {
        return new DumpStream.Reader(Channels.newInputStream(file.position(0)), name);
    }
}
