package io.pgas.replication.internal.copy;

import io.pgas.internal.memory.Zone;
import io.pgas.internal.wire.Wire;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An image as it was at one entry, while its {@link Copy} goes on applying later ones. Only an {@link Overlay} reads it.
 *
 * <p><b>Correctness.</b> A chunk is saved before its first change or release, so one that is not saved reads from the image as it did
 * then. A snapshot that cannot save a chunk is closed, and the entry is applied all the same.
 */
public final class Snapshot implements Storage {
    /** The Java heap that snapshots may take together. Any thread may use it. */
    public static final class Allowance {
        private final AtomicLong left;

        public Allowance(long bytes) {
            this.left = new AtomicLong(bytes);
        }

        public long left() {
            return left.get();
        }
    }

    private static final int CHUNK_BYTES = 512;

    /** What the map needs for each chunk. */
    private static final int OVERHEAD_BYTES = 96;

    private static final byte[] ZEROS = new byte[CHUNK_BYTES];

    private final Storage image;
    private final Allowance allowance;
    private final byte[] scratch = new byte[CHUNK_BYTES];
    private Map<Long, byte[]> saved = new HashMap<>();
    private long charged;
    private boolean isOpen = true;

    Snapshot(Storage image, Allowance allowance) {
        this.image = image;
        this.allowance = allowance;
    }

    /** Tells whether it can still be read. */
    public boolean isOpen() {
        return isOpen;
    }

    /** Returns an overlay whose writes never reach the image. */
    public Overlay newOverlay() {
        return new Overlay(this, _ -> {}, Long.MAX_VALUE);
    }

    /** Counts memory that is kept for this snapshot, and closes it if that is too much. */
    public void charge(long bytes) {
        if (isOpen) {
            charged += bytes;
            if (allowance.left.addAndGet(-bytes) < 0) {
                close();
            }
        }
    }

    public void close() {
        isOpen = false;
        saved = Map.of();
        allowance.left.addAndGet(charged);
        charged = 0;
    }

    /** Saves a range of reserved pages that is about to be written or released. */
    void preserve(long address, long length) {
        try {
            for (long chunk = address / CHUNK_BYTES; isOpen && chunk * CHUNK_BYTES < address + length; chunk++) {
                if (!saved.containsKey(chunk)) {
                    image.read(chunk * CHUNK_BYTES, scratch, 0, CHUNK_BYTES);
                    boolean isZero = Arrays.equals(scratch, ZEROS);
                    saved.put(chunk, isZero ? ZEROS : scratch.clone());
                    charge(OVERHEAD_BYTES + (isZero ? 0 : CHUNK_BYTES));
                }
            }
        } catch (OutOfMemoryError noRoom) {
            close();
        }
    }

    @Override
    public long getLong(long address) {
        byte[] chunk = find(address);
        return chunk == null ? image.getLong(address) : Wire.wrap(chunk).getLong((int) (address % CHUNK_BYTES));
    }

    @Override
    public void read(long address, byte[] into, int offset, int length) {
        for (int done = 0, part; done < length; done += part) {
            int start = (int) ((address + done) % CHUNK_BYTES);
            part = Math.min(length - done, CHUNK_BYTES - start);
            byte[] chunk = find(address + done);
            if (chunk == null) {
                image.read(address + done, into, offset + done, part);
            } else {
                System.arraycopy(chunk, start, into, offset + done, part);
            }
        }
    }

    /** Makes pages read as zero, whatever the image has put there since. */
    @Override
    public void reserve(long address, long length) {
        for (long done = 0; isOpen && done < length; done += CHUNK_BYTES) {
            saved.put((address + done) / CHUNK_BYTES, ZEROS);
            charge(OVERHEAD_BYTES);
        }
    }

    @Override
    public void putLong(long address, long value) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void write(long address, byte[] from, int offset, int length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void release(long address, long length) {
        throw new UnsupportedOperationException();
    }

    @Override
    public @Nullable Zone nextReserved(long address, int mostBytes) {
        throw new UnsupportedOperationException();
    }

    private byte @Nullable [] find(long address) {
        if (!isOpen) {
            throw new IllegalStateException("the snapshot has been closed");
        }
        return saved.get(address / CHUNK_BYTES);
    }
}
