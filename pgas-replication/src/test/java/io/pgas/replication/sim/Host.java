package io.pgas.replication.sim;

import io.pgas.internal.ordered.CopyHeader;
import io.pgas.replication.internal.copy.ArrayStorage;
import java.util.function.LongSupplier;

/** What outlasts a holder's starts: its files, its clock, and a process that reads the files. */
final class Host {
    final int rank;
    final ArrayStorage[] files = new ArrayStorage[World.SHARDS];

    private final World world;
    private final long offset;
    private final double rate;
    private final ArrayStorage[] earlier = new ArrayStorage[World.SHARDS];

    /** The files that the reader has mapped, which may have been removed since. */
    private final ArrayStorage[] mapped = new ArrayStorage[World.SHARDS];

    Host(World world, int rank) {
        this.world = world;
        this.rank = rank;
        this.offset = world.random.nextLong(1L << 50);
        this.rate = world.random.nextDouble(0.96, 1.04);
    }

    long now() {
        return offset + (long) (world.now * rate);
    }

    void rememberFiles() {
        for (int shard = 0; shard < files.length; shard++) {
            earlier[shard] = files[shard] == null ? null : files[shard].snapshot();
        }
    }

    void onKilled() {
        if (world.sabotage != Sabotage.EARLY_ACKNOWLEDGEMENT || earlier[0] == null) {
            rememberFiles();
        }
        System.arraycopy(earlier, 0, files, 0, files.length);
        System.arraycopy(earlier, 0, mapped, 0, files.length);
    }

    /** Reads a counter as a mapped caller does, and shows the result to the history if it may be used. */
    void readMapped() {
        int shard = world.random.nextInt(World.SHARDS);
        int key = world.random.nextInt(Counters.KEYS);
        if (mapped[shard] == null || world.random.nextInt(8) == 0) {
            mapped[shard] = files[shard];
        }
        ArrayStorage storage = mapped[shard];
        if (storage == null || storage.pageCount() == 0) {
            return;
        }
        long stripes = world.sabotage == Sabotage.READ_PAST_PENDING ? 0 : 1L << key;
        long version = CopyHeader.beginRead(storage::getLong, stripes);
        long value;
        try {
            value = Counters.read(storage::getLong, key);
        } catch (ArrayStorage.Hole | IndexOutOfBoundsException released) {
            value = -1;
        }
        LongSupplier clock = world.sabotage == Sabotage.READ_WITHOUT_LEASE ? () -> offset : this::now;
        if (CopyHeader.wasCurrent(storage::getLong, version, stripes, clock)) {
            world.reach("a mapped read");
            History history = world.history(shard, key);
            history.onRead(history.highest(), value);
        }
    }
}
