package io.pgas.replication.internal.copy;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Zone;
import io.pgas.internal.ordered.CopyHeader;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * One holder's copy of a shard. Its image holds the committed entries up to {@link #applied}, and nothing else.
 *
 * <p><b>Kills.</b> The progress word says that an entry is being applied before any of it is. Only committed entries are applied,
 * and applying one again does no harm, so the next start finishes it. The identity is zero from before a refill touches the image
 * until it has all of it, so a partial image is never taken for a copy.
 *
 * <p>Other processes read the image meanwhile, as {@link CopyHeader} says.
 */
public final class Copy {
    private static final long WHOLE = Long.MAX_VALUE;
    private static final int SCRATCH_BYTES = 4 << 10;

    private final Storage storage;
    private final Layout layout;
    private final Log log;
    private final byte[] scratch = new byte[SCRATCH_BYTES];
    private final List<Snapshot> snapshots = new ArrayList<>();
    private long identity;
    private long epoch;
    private long applied;
    private long version;
    private long pendingStripes;

    /** The image is right below this address, and empty from there on. */
    private long filledTo = WHOLE;

    /** Opens what a storage holds, which may be nothing. */
    public Copy(Storage storage, Layout layout) {
        this.storage = storage;
        this.layout = layout;
        storage.reserve(0, PAGE_BYTES);
        setLease(Long.MIN_VALUE);
        this.log = new Log(storage, layout);
        this.identity = storage.getLong(Layout.IDENTITY);
        this.epoch = storage.getLong(Layout.EPOCH);
        this.version = (storage.getLong(CopyHeader.VERSION) + 1) & -2;
        long progress = storage.getLong(Layout.PROGRESS);
        this.applied = progress >> 1;
        if (identity == 0) {
            startRefill(0, 0);
        } else {
            applyTo(applied + (progress & 1));
            storage.putLong(CopyHeader.VERSION, version);
            publishPending();
        }
    }

    /** Returns what tells this copy from all others of its shard, past and future; or 0 while it is not whole. */
    public long identity() {
        return identity;
    }

    /** Makes a whole copy a member of nothing, because it may lack entries that it has acknowledged. */
    public void renewIdentity(long newIdentity) {
        if (identity != 0) {
            finishRefill(newIdentity);
        }
    }

    /** Returns the latest epoch that this copy has heard of. */
    public long epoch() {
        return epoch;
    }

    public void raiseEpoch(long later) {
        assert later >= epoch;
        storage.putLong(Layout.EPOCH, later);
        epoch = later;
    }

    public Log log() {
        return log;
    }

    public long applied() {
        return applied;
    }

    /** Returns how many bytes the shard's structures have reserved. */
    public long reservedBytes() {
        return filledTo > Layout.IMAGE ? storage.getLong(Layout.RESERVED_BYTES) : 0;
    }

    public Overlay newOverlay(Overlay.Quota quota) {
        return new Overlay(storage, quota, log().steadyBytes() / 2);
    }

    /** Keeps the image as it is now, until the snapshot is closed. */
    public Snapshot newSnapshot(Snapshot.Allowance allowance) {
        snapshots.add(new Snapshot(storage, allowance));
        return snapshots.getLast();
    }

    /** Appends an entry of this holder's own, whose pages its overlay has reserved. */
    public void appendOwn(ByteBuffer entry) {
        log.append(epoch, entry);
    }

    /** Appends a primary's entry, and keeps readers off its keys until it is applied. If this throws, nothing has changed. */
    public void append(long entryEpoch, ByteBuffer entry) {
        Redo.prepare(Entries.changes(entry), storage, filled());
        log.append(entryEpoch, entry);
        if ((pendingStripes | Entries.stripes(entry)) != pendingStripes) {
            pendingStripes |= Entries.stripes(entry);
            storage.putLong(CopyHeader.PENDING, pendingStripes);
        }
    }

    /** Drops entries that will never commit. */
    public void dropAfter(long index) {
        assert index >= applied : "a committed entry is being dropped";
        log.dropAfter(index);
    }

    /** Forgets applied entries. */
    public void dropBefore(long index) {
        if (Math.min(index, applied) > log.first()) {
            log.dropBefore(Math.min(index, applied));
        }
    }

    /** Applies committed entries. If one fails for lack of room, the image cannot be read until a later call has finished it. */
    public void applyTo(long index) {
        if (index <= applied) {
            return;
        }
        storage.putLong(CopyHeader.VERSION, version + 1);
        if (!snapshots.isEmpty()) {
            snapshots.removeIf(snapshot -> !snapshot.isOpen());
        }
        Zone part = filled();
        for (; applied < index; applied++) {
            int length = log.lengthAt(applied + 1);
            byte[] entry = length <= SCRATCH_BYTES ? scratch : new byte[length];
            log.read(applied + 1, 0, entry, 0, length);
            storage.putLong(Layout.PROGRESS, 2 * applied + 1);
            Redo.apply(Entries.changes(Wire.wrap(entry, 0, length)), storage, part, snapshots);
        }
        storage.putLong(Layout.PROGRESS, 2 * applied);
        version += 2;
        storage.putLong(CopyHeader.VERSION, version);
        if (pendingStripes != 0) {
            publishPending();
        }
    }

    /** Lets others read the image until that time on this host's clock. */
    public void setLease(long until) {
        storage.putLong(CopyHeader.LEASE, until);
    }

    /** Makes this the copy with which a shard is founded: all zero, with some pages reserved. */
    public void found(long foundingIdentity, Zone reserved) {
        startRefill(0, 0);
        storage.reserve(Layout.IMAGE, PAGE_BYTES);
        storage.reserve(reserved.start(), reserved.bytes());
        finishRefill(foundingIdentity);
    }

    /** Empties the image. It is filled from its start, while the entries after {@code index} keep what it has so far up to date. */
    public void startRefill(long index, long entryEpoch) {
        snapshots.forEach(Snapshot::close);
        setLease(Long.MIN_VALUE);
        storage.putLong(Layout.IDENTITY, 0);
        identity = 0;
        version += 2;
        storage.putLong(CopyHeader.VERSION, version);
        filledTo = Layout.IMAGE;
        storage.release(Layout.IMAGE, layout.imageEnd() - Layout.IMAGE);
        log.restart(index, entryEpoch);
        applied = index;
        storage.putLong(Layout.PROGRESS, 2 * applied);
        publishPending();
    }

    /** Returns where the next pages of a refill must start. */
    public long filledTo() {
        return filledTo;
    }

    /** Writes up to so many bytes of the image's pages, and returns where the next start; or {@link Long#MAX_VALUE} after the last. */
    public long readPages(long from, int mostBytes, MessageBuilder out) {
        Redo redo = new Redo(out);
        long next = from;
        for (int left = mostBytes; left >= PAGE_BYTES; ) {
            Zone run = storage.nextReserved(next, left & -PAGE_BYTES);
            if (run == null || run.start() >= layout.imageEnd()) {
                return WHOLE;
            }
            long length = Math.min(run.bytes(), layout.imageEnd() - run.start());
            redo.changePages(true, run.start(), length);
            for (next = run.start(); next < run.start() + length; next += PAGE_BYTES) {
                storage.read(next, scratch, 0, PAGE_BYTES);
                redo.write(next, scratch, 0, PAGE_BYTES);
            }
            left -= (int) length;
        }
        return next;
    }

    /** Takes what {@link #readPages} wrote on a copy that had applied the same entries. The last pages bring a new identity. */
    public void writePages(ByteBuffer pages, long next, LongSupplier identities) {
        Redo.apply(pages, storage, new Zone(filledTo, Math.min(next, layout.imageEnd()) - filledTo));
        filledTo = next;
        if (next == WHOLE) {
            finishRefill(identities.getAsLong());
        }
    }

    private void finishRefill(long newIdentity) {
        filledTo = WHOLE;
        storage.putLong(Layout.IDENTITY, newIdentity);
        identity = newIdentity;
    }

    private Zone filled() {
        return new Zone(Layout.IMAGE, Math.min(filledTo, layout.imageEnd()) - Layout.IMAGE);
    }

    private void publishPending() {
        pendingStripes = 0;
        for (long index = applied + 1; index <= log.last() && pendingStripes != -1; index++) {
            pendingStripes |= log.firstWordAt(index);
        }
        storage.putLong(CopyHeader.PENDING, pendingStripes);
    }
}
