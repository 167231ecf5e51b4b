package io.pgas.internal.reclaim;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.memory.Zone;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The records, in a heap, of which of its segments are protected and by whom. They outlast the owner's restarts.
 *
 * <pre>
 * record (64 bytes):  0 holder: 0 if free, a mapper, or a {@link RemoteHolder}    8 segment    16 a remote holder's ticket
 * chunk 0:            32 records in the header, so that a full heap can still be emptied
 * chunk k, to 16:     32 * 2^k records in the metadata zone, linked from the header
 * </pre>
 *
 * A record is claimed by a CAS on its holder and freed by clearing that alone. For a moment, then, a new holder seems to protect
 * what the last one did, which only delays a detach. A claim tries 32 records of each chunk, from a place that its ticket decides,
 * and so the ticket finds it again.
 */
final class HazardTable {
    private static final int RECORD_BYTES = 64;
    private static final int SEGMENT = 8;
    private static final int TICKET = 16;
    private static final int PROBES = 32;
    private static final int LAST_CHUNK = 16;

    private final FormattedHeap heap;
    private final Memory memory;

    HazardTable(FormattedHeap heap) {
        this.heap = heap;
        this.memory = heap.memory();
    }

    /**
     * Returns a ticket with the same place in chunk 0, and a random one in the later chunks. Under one ticket, a
     * holder would fill only 32 records of each chunk before adding the next.
     */
    static long scattered(long ticket) {
        return ticket + (ThreadLocalRandom.current().nextLong() << Integer.SIZE) * PROBES;
    }

    /** Protects a segment and returns the record. The last write is volatile, so it precedes the caller's second look. */
    long claim(long holder, long ticket, long segment) {
        for (int chunk = 0; chunk <= LAST_CHUNK; chunk++) {
            long start = start(chunk);
            if (start == 0) {
                start = add(chunk);
            }
            for (int probe = 0; probe < PROBES; probe++) {
                long record = probed(start, chunk, ticket, probe);
                if (memory.getLongVolatile(record) == 0 && memory.compareAndSetLong(record, 0, holder)) {
                    memory.putLongPlain(record + TICKET, ticket);
                    memory.putLongVolatile(record + SEGMENT, segment);
                    return record;
                }
            }
        }
        throw new OutOfGlobalMemoryException(
                "millions of guards protect segments of rank " + heap.rank() + "; close each guard after use");
    }

    void free(long record) {
        memory.putLongRelease(record, 0);
    }

    /** Frees the record that a remote holder claimed with {@code ticket}, if there is one. */
    void free(long holder, long ticket) {
        long start;
        for (int chunk = 0; (start = start(chunk)) != 0; chunk++) {
            for (int probe = 0; probe < PROBES; probe++) {
                long record = probed(start, chunk, ticket, probe);
                if (memory.getLongVolatile(record) == holder && memory.getLongPlain(record + TICKET) == ticket) {
                    memory.compareAndSetLong(record, holder, 0);
                    return;
                }
            }
        }
    }

    /** Frees the records of the holders that are gone, and so claim no more. */
    void freeAll(LongPredicate isGone) {
        long start;
        for (int chunk = 0; (start = start(chunk)) != 0; chunk++) {
            for (long record = start; record < start + bytes(chunk); record += RECORD_BYTES) {
                long holder = memory.getLongVolatile(record);
                if (holder != 0 && isGone.test(holder)) {
                    memory.compareAndSetLong(record, holder, 0);
                }
            }
        }
    }

    /** Returns, in order, at least the segments that have been protected since before this call. */
    long[] protectedSegments() {
        LongStream.Builder segments = LongStream.builder();
        long start;
        for (int chunk = 0; (start = start(chunk)) != 0; chunk++) {
            for (long record = start; record < start + bytes(chunk); record += RECORD_BYTES) {
                if (memory.getLongVolatile(record) != 0) {
                    segments.add(memory.getLongVolatile(record + SEGMENT));
                }
            }
        }
        return segments.build().sorted().toArray();
    }

    /** Returns how many records there are, free or not. */
    long capacity() {
        long records = 0;
        for (int chunk = 0; start(chunk) != 0; chunk++) {
            records += bytes(chunk) / RECORD_BYTES;
        }
        return records;
    }

    /** Returns every chunk that the header links to. */
    List<Zone> linkedChunks() {
        return IntStream.rangeClosed(1, LAST_CHUNK)
                .filter(chunk -> start(chunk) != 0)
                .mapToObj(chunk -> new Zone(start(chunk), bytes(chunk)))
                .toList();
    }

    /** Returns a chunk's address, or 0 if it does not exist. */
    private long start(int chunk) {
        if (chunk == 0) {
            return HeapHeader.FIRST_HAZARDS;
        }
        return chunk > LAST_CHUNK ? 0 : memory.getLongVolatile(link(chunk));
    }

    /** The monitor is this process's own. It leaves only other processes to race with, and the loser's pages stay unused. */
    private synchronized long add(int chunk) {
        if (start(chunk) == 0) {
            memory.compareAndSetLong(link(chunk), 0, heap.allocateMetadata(bytes(chunk)));
        }
        return start(chunk);
    }

    private static long link(int chunk) {
        return HeapHeader.HAZARD_LINKS + (chunk - 1L) * Long.BYTES;
    }

    private static long bytes(int chunk) {
        return ((long) PROBES << chunk) * RECORD_BYTES;
    }

    private static long probed(long start, int chunk, long ticket, int probe) {
        long first = (ticket * 0x9E3779B97F4A7C15L) >>> Integer.SIZE;
        return start + (((first + probe) * RECORD_BYTES) & (bytes(chunk) - 1));
    }
}
