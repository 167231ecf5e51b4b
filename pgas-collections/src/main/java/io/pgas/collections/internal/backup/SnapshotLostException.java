package io.pgas.collections.internal.backup;

/** A shard no longer has the snapshot that a backup was reading. Another backup is likely to succeed. */
public final class SnapshotLostException extends RuntimeException {
    private static final long serialVersionUID = 1;

    SnapshotLostException(int shard) {
        super("shard " + shard + " has dropped its snapshot, because it has another primary or heard nothing from"
                + " this process for 10 s; run the backup again");
    }
}
