package io.pgas.replication.internal.copy;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

/**
 * Where things lie in a copy's {@link Storage}. Only the image is the same on every copy.
 *
 * <pre>
 *         0  control page:  0 identity    8 epoch    16 progress    24 the log's first entry
 *                          64 the words of the {@link io.pgas.internal.ordered.CopyHeader}
 *      4096  image: a page that is always reserved, whose first word counts the image's reserved bytes; then the shard's data
 * imageEnd  log
 * </pre>
 *
 * @param steadyLogBytes how much of the log's region stays reserved, and is used again and again
 */
public record Layout(long imageEnd, long logBytes, int steadyLogBytes) {
    public static final long IMAGE = PAGE_BYTES;

    static final long IDENTITY = 0;
    static final long EPOCH = 8;
    static final long PROGRESS = 16;
    static final long LOG_HEAD = 24;
    static final long RESERVED_BYTES = IMAGE;

    public long bytes() {
        return imageEnd + logBytes;
    }
}
