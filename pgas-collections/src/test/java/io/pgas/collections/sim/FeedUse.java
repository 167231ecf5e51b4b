package io.pgas.collections.sim;

import static io.pgas.collections.internal.partition.Partition.NOTHING;
import static io.pgas.collections.sim.Timeline.MILLISECOND;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.events.Batch;
import io.pgas.collections.internal.events.Position;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.FeedPeek;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.partition.Change;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Changes a few keys of a map with a feed, and lets some expire. Every value is new. The events must lead from an empty map to the
 * final one through every acknowledged change, and every reader must have seen the same.
 */
final class FeedUse implements Workload {
    private static final long HAS_FEED = 2;
    private static final int KEYS = 4;
    private static final long ABSENT = -1;

    /** A write, and what it found. */
    private record Step(long from, long to) {}

    private record Event(Change.Type type, long key, long value) {}

    /** What somebody has read of one rank's feed, and where it goes on. */
    private record Reading(int rank, List<Event> events, Position next) {
        Reading(int rank) {
            this(rank, List.of(), new Position(0, 0));
        }
    }

    private final World world;
    private final Named<ByteMap> map;
    private final List<Reading> readings = new ArrayList<>();
    private final Set<Step> acknowledged = new HashSet<>();
    private long values;

    FeedUse(World world, Cluster observer) {
        this.world = world;
        map = new Named<>(
                world,
                observer,
                MapKind.INSTANCE,
                List.of(Codec.LONG, Codec.LONG),
                Placement.everywhere(observer.size()),
                HAS_FEED,
                (process, structure) ->
                        new ByteMap(process, structure.descriptor().name(), Codec.LONG, Codec.LONG, null, true));
        for (int rank = 0; rank < observer.size(); rank++) {
            readings.add(new Reading(rank));
        }
    }

    @Override
    public void operate(Node node) {
        ByteMap handle = map.in(node);
        byte[] key = Tokens.encode(world.dice.nextInt(KEYS));
        long value = values++;
        switch (world.dice.nextInt(4)) {
            case 0 -> note(decode(handle.apply(KeyOp.PUT, key, Tokens.encode(value), NOTHING)), value);
            case 1 -> note(decode(handle.apply(KeyOp.REMOVE, key, NOTHING, NOTHING)), ABSENT);
            case 2 -> {
                long lifetime = world.dice.scaled(1, world.plan.storm() / MILLISECOND);
                if (handle.putIfAbsent(key, Tokens.encode(value), lifetime) == null) {
                    note(ABSENT, value);
                }
            }
            default -> readings.add(readOn(handle, world.dice.pick(readings)));
        }
    }

    @Override
    public void audit(Cluster observer) {
        ByteMap handle = map.in(observer);
        List<Long> stored = new ArrayList<>();
        for (int key = 0; key < KEYS; key++) {
            stored.add(decode(handle.get(Tokens.encode(key))));
        }
        List<Event> all = new ArrayList<>();
        for (int rank = 0; rank < observer.size(); rank++) {
            all.addAll(readAll(handle, rank));
        }
        Map<Long, Long> replayed = replay(all);
        for (int key = 0; key < KEYS; key++) {
            Violation.unless(
                    stored.get(key).equals(replayed.getOrDefault((long) key, ABSENT)),
                    "feed: the events do not lead to the map");
        }
    }

    private List<Event> readAll(ByteMap handle, int rank) {
        Reading whole = new Reading(rank);
        for (Position before = null; !whole.next.equals(before); ) {
            before = whole.next;
            whole = readOn(handle, whole);
        }
        for (Reading part : readings) {
            Violation.unless(
                    part.rank != rank
                            || part.events.equals(whole.events.stream()
                                    .limit(part.events.size())
                                    .toList()),
                    "feed: readers disagree");
        }
        return whole.events;
    }

    private Map<Long, Long> replay(List<Event> events) {
        Map<Long, Long> replayed = new HashMap<>();
        Set<Long> put = new HashSet<>();
        Set<Step> told = new HashSet<>();
        for (Event event : events) {
            long old = replayed.getOrDefault(event.key, ABSENT);
            boolean isPut = event.type == Change.Type.PUT;
            Violation.unless(isPut ? put.add(event.value) : event.value == old, "feed: %s is out of place", event);
            replayed.put(event.key, isPut ? event.value : ABSENT);
            if (event.type == Change.Type.EXPIRED) {
                world.reached(Rare.EXPIRY_IN_A_FEED);
            } else {
                told.add(new Step(old, replayed.get(event.key)));
            }
        }
        Violation.unless(told.containsAll(acknowledged), "feed: a change has no event");
        return replayed;
    }

    private void note(long from, long to) {
        if (from != to) {
            acknowledged.add(new Step(from, to));
        }
    }

    private Reading readOn(ByteMap handle, Reading reading) {
        Batch batch = FeedPeek.read(handle, reading.rank, reading.next);
        Violation.unless(batch.missed() + batch.missedAfter() == 0, "feed: it has a gap");
        List<Event> events = new ArrayList<>(reading.events);
        for (byte[] bytes : batch.events()) {
            Change change = Change.read(bytes);
            events.add(new Event(change.type(), decode(change.key()), decode(change.value())));
        }
        if (world.sabotage == Sabotage.EVENT_SKIPPED && batch.events().size() > 1) {
            events.removeLast();
        }
        return new Reading(reading.rank, events, batch.next());
    }

    private static long decode(byte[] value) {
        return Objects.requireNonNullElse(Tokens.decode(value), ABSENT);
    }
}
