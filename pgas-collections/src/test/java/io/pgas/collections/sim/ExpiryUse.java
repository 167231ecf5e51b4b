package io.pgas.collections.sim;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Policy;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes each key once, with a lifetime of its own or the map's, which reads renew. No entry may return once it has expired. Unless
 * the date is wrong, none may go early or stay late either, whatever reboots.
 */
final class ExpiryUse implements Workload {
    /** How many of the newest entries are read. */
    private static final int RECENT = 12;

    /** What the answers so far prove of an entry. Times are the timeline's. */
    private static final class Entry {
        final long lifetimeMillis;
        final boolean isOwn;
        final long boots;
        boolean hasExisted;
        boolean hasGone;
        long presentUntil;
        long absentFrom = Long.MAX_VALUE;

        Entry(long lifetimeMillis, boolean isOwn, long boots) {
            this.lifetimeMillis = lifetimeMillis;
            this.isOwn = isOwn;
            this.boots = boots;
        }
    }

    private final World world;
    private final long afterAccess;
    private final Named<ByteMap> map;
    private final List<Entry> entries = new ArrayList<>();

    ExpiryUse(World world, Cluster observer) {
        this.world = world;
        afterAccess = anyLifetime();
        map = new Named<>(
                world,
                observer,
                MapKind.INSTANCE,
                List.of(Codec.LONG, Codec.LONG),
                Placement.everywhere(observer.size()),
                0,
                (process, structure) -> new ByteMap(
                        process,
                        structure.descriptor().name(),
                        Codec.LONG,
                        Codec.LONG,
                        new Policy(0, afterAccess, 0),
                        false));
    }

    @Override
    public void operate(Node node) {
        ByteMap handle = map.in(node);
        if (entries.isEmpty() || world.dice.chance(0.25)) {
            write(handle);
        } else if (world.dice.chance(0.1)) {
            // Counting frees what has expired.
            int size = handle.everyRank().size();
            Violation.unless(size <= entries.size(), "expiry: the map counts %d entries", size);
        } else {
            read(handle, world.dice.nextInt(Math.max(0, entries.size() - RECENT), entries.size()));
        }
    }

    @Override
    public void audit(Cluster observer) {
        ByteMap handle = map.in(observer);
        int size = handle.everyRank().size();
        long present = IntStream.range(0, entries.size())
                .filter(key -> read(handle, key))
                .count();
        Violation.unless(size == present, "expiry: the map counts %d of its %d entries", size, present);
    }

    private long anyLifetime() {
        return world.dice.scaled(2, world.plan.storm() / MILLISECOND);
    }

    private void write(ByteMap handle) {
        boolean isOwn = world.dice.nextBoolean();
        Entry entry = new Entry(isOwn ? anyLifetime() : afterAccess, isOwn, world.boots.count());
        byte[] key = Tokens.encode(entries.size());
        entries.add(entry);
        long start = world.timeline.now();
        byte[] old = isOwn
                ? handle.putIfAbsent(key, key, entry.lifetimeMillis)
                : handle.apply(KeyOp.PUT_IF_ABSENT, key, key, NOTHING);
        Violation.unless(old == null, "expiry: a new key was there already");
        saw(entry, start, true);
    }

    private boolean read(ByteMap handle, int key) {
        Entry entry = entries.get(key);
        boolean hadExisted = entry.hasExisted;
        boolean hadGone = entry.hasGone;
        long start = world.timeline.now();
        boolean isPresent = handle.get(Tokens.encode(key)) != null;
        boolean isTimeTrue = world.boots.isDateTrue;
        if (isPresent) {
            Violation.unless(!hadGone, "expiry: an entry has returned");
            Violation.unless(!isTimeTrue || start < entry.absentFrom, "expiry: an entry has stayed late");
            saw(entry, start, !entry.isOwn);
        } else if (hadExisted) {
            Violation.unless(
                    !isTimeTrue || world.timeline.now() >= entry.presentUntil, "expiry: an entry has gone early");
            world.reachedIf(!hadGone && entry.boots != world.boots.count(), Rare.ENTRY_EXPIRED_ACROSS_A_RESTART);
            entry.hasGone = true;
        }
        return isPresent;
    }

    private void saw(Entry entry, long start, boolean startsLifetime) {
        entry.hasExisted = true;
        if (startsLifetime) {
            entry.presentUntil = Math.max(entry.presentUntil, start + entry.lifetimeMillis * MILLISECOND);
        }
        // A read that was never answered may have renewed the others.
        if (entry.isOwn) {
            entry.absentFrom =
                    Math.min(entry.absentFrom, world.timeline.now() + (entry.lifetimeMillis + 1) * MILLISECOND);
        }
    }
}
