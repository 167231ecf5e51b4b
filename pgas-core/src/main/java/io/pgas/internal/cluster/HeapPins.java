package io.pgas.internal.cluster;

import io.pgas.internal.cluster.Roster.Pin;
import io.pgas.internal.heap.HeapId;
import io.pgas.internal.heap.Lineage;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.TrustMark;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a service remembers of each rank's heap, so as to refuse another heap or an older copy.
 *
 * <p>Three things are pinned for a rank: which heap it has, the latest start on that heap that anybody here has heard of, and, if
 * the heap is in this directory, its latest age. A file that falls short of the last two is an older copy. Zero is no pin.
 *
 * <p>The pins live in the roster, where they outlast every process. A copy is kept here, for a client without a directory, and
 * to tell a directory that was wiped under this process which heaps it has lost. Thread-safe.
 */
public final class HeapPins {
    private final Map<Pin, long[]> copies = new EnumMap<>(Pin.class);
    private @Nullable Roster roster;

    HeapPins() {}

    /** Pins follow the heap, so read them before the heap that they are to judge. */
    public Pinned of(int rank) {
        return new Pinned(rank, heap(rank), start(rank), get(Pin.AGE, rank));
    }

    /** Returns the {@link HeapId} that is pinned for a rank. */
    public long heap(int rank) {
        return get(Pin.HEAP, rank);
    }

    /** Pins an {@linkplain TrustMark#age age} that the pinned heap has reached, unless it is known to have reached a greater one. */
    public void offerAge(int rank, UUID heap, long age) {
        update(Pin.AGE, rank, age, pin -> HeapId.names(heap(rank), heap) && (!HeapId.isTagged(pin, heap) || pin < age));
    }

    /** Returns the start, as a {@link Lineage} names it, that is pinned for a rank. */
    long start(int rank) {
        return get(Pin.START, rank);
    }

    /** Pins a heap, if none is pinned or an operator has accepted the loss of that one. Returns the pin in force. */
    long offerHeap(int rank, long id) {
        return update(Pin.HEAP, rank, id, pin -> HeapId.replaces(id, pin));
    }

    /** Pins a heap whatever the rank had before. The heap of a replicated service's rank holds nothing that outlives a start. */
    synchronized void replaceHeap(int rank, long id) {
        if (HeapId.fingerprint(heap(rank)) != HeapId.fingerprint(id)) {
            update(Pin.START, rank, 0, _ -> true);
            update(Pin.AGE, rank, 0, _ -> true);
        }
        update(Pin.HEAP, rank, id, _ -> true);
    }

    /** Pins the latest start of the pinned heap, unless that heap has gone back in time. Returns the start in force. */
    long offerStart(int rank, Lineage lineage) {
        return update(
                Pin.START,
                rank,
                lineage.latest(),
                pin -> HeapId.names(heap(rank), lineage.heap()) && !lineage.lacks(pin));
    }

    /** Pins a heap that a rank is known to have had, in place of one that it should not have come with. */
    void restoreHeap(int rank, long id) {
        update(Pin.HEAP, rank, id, pin -> pin == 0 || !HeapId.admits(id, pin));
    }

    /** Pins a start that a rank is known to have made, in place of one that it has made on an older copy. */
    void restoreStart(int rank, long start) {
        update(Pin.START, rank, start, _ -> true);
    }

    /** Goes over to another roster, which may have been wiped or restored, and adds what this process knew to it. */
    synchronized void use(@Nullable Roster next) {
        if (next == null) {
            roster = null;
            return;
        }
        List<Pinned> known =
                IntStream.range(0, next.entries()).mapToObj(this::of).toList();
        roster = next;
        for (Pinned pinned : known) {
            if (pinned.heap() != 0) {
                restore(pinned, next.lastRecord(pinned.rank()));
            }
        }
    }

    private void restore(Pinned known, @Nullable RankRecord record) {
        int rank = known.rank();
        restoreHeap(rank, known.heap());
        if (heap(rank) == known.heap()) {
            long start = known.start();
            long age = known.age();
            boolean wentBack = record != null && record.lineage().lacks(start);
            update(Pin.START, rank, start, pin -> pin == 0 || wentBack || Lineage.distance(start, pin) > 0);
            update(Pin.AGE, rank, age, pin -> age != 0 && (pin == 0 || pin < age));
        }
    }

    private synchronized long get(Pin kind, int rank) {
        if (roster != null && rank < roster.entries()) {
            copies(kind)[rank] = roster.pin(kind, rank);
        }
        return copies(kind)[rank];
    }

    /** Sets a pin if the present one {@code yields}, and returns the one in force. */
    private synchronized long update(Pin kind, int rank, long word, LongPredicate yields) {
        long pin;
        while ((pin = get(kind, rank)) != word && yields.test(pin)) {
            if (roster == null || rank >= roster.entries() || roster.compareAndSetPin(kind, rank, pin, word)) {
                copies(kind)[rank] = word;
            }
        }
        return pin;
    }

    private long[] copies(Pin kind) {
        return copies.computeIfAbsent(kind, _ -> new long[PointerLayout.MAX_RANKS]);
    }
}
