package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.System.Logger.Level;

/** Which pages of a heap's file have storage, as the file system sees it and whatever the heap has reserved. */
public final class Backing {
    private final SharedFile file;
    private boolean hasWarned;

    public Backing(MappedMemory memory) {
        this(memory.file());
    }

    Backing(SharedFile file) {
        this.file = file;
    }

    /** Returns the first address from this one on whose page has been touched, or {@link Long#MAX_VALUE}. */
    public long nextBacked(long address) {
        try {
            long next = file.nextData(address);
            return next < 0 ? Long.MAX_VALUE : next;
        } catch (IOException failure) {
            throw new PgasException("cannot look for holes in " + file.path() + ": " + failure.getMessage(), failure);
        }
    }

    /** Gives storage to the holes in a range that is reserved. If there is no room it warns, since most pages need none. */
    public void back(long address, long length) {
        try {
            file.allocate(address, length);
        } catch (IOException failure) {
            System.getLogger("io.pgas")
                    .log(
                            hasWarned ? Level.DEBUG : Level.WARNING,
                            "cannot fill the holes that a sparse copy may have left in " + failure.getMessage()
                                    + "; make room on that file system, and restart this rank");
            hasWarned = true;
        }
    }
}
