package io.pgas.replication.internal.holder;

import io.pgas.PgasException;
import io.pgas.internal.ordered.Replication;
import java.io.IOException;

/** What the core finds when a rank has copies to keep. */
public final class HolderProvider implements Replication.Provider {
    /** For {@link java.util.ServiceLoader}. */
    public HolderProvider() {}

    @Override
    public Replication open(Replication.Context context) {
        try {
            return new RunningHolder(context);
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot keep the copies of rank " + context.rank() + " in " + context.directory() + ": "
                            + failure.getMessage() + "; set PGAS_DIR to a writable directory with room",
                    failure);
        }
    }
}
