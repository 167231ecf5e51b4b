package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.Messenger;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Overlay;
import org.jspecify.annotations.Nullable;

/** All that a {@link Holder} needs of its process. */
public interface Environment extends Messenger, ConfigStore {
    /** Reads the host's clock, in nanoseconds. It must go on while the process is stopped or the host sleeps. */
    long now();

    /** Returns a random number that is not 0. */
    long newIdentity();

    /** Returns the copy of a shard that this holder has kept, if it can be trusted. */
    @Nullable
    Copy findCopy(int shard);

    /** Makes an empty copy, where {@link #findCopy} found none or the last was removed. */
    Copy createCopy(int shard);

    void removeCopy(int shard);

    /** Returns how many more bytes this holder's copies may reserve together. */
    long room();

    /** Returns the structures that lie in an overlay. They keep nothing that an operation which is undone could outdate. */
    ShardMachine newMachine(int shard, Overlay overlay);

    /** Reports a failure that no caller is told of. */
    void warn(String message, Throwable cause);
}
