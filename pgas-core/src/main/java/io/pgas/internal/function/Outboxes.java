package io.pgas.internal.function;

import io.pgas.PgasException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * A rank's outboxes, and the back pressure that reaches across ranks.
 *
 * <p>A program's thread waits while its outbox is full. A handler must not, since two ranks whose handlers waited for each other would
 * never read again. So a rank whose handlers build up a backlog says that it is congested, and then the programs of all ranks wait.
 * Handlers go on, so the backlog drains; and it grows only by what the calls already under way lead to.
 */
final class Outboxes {
    private final Rings rings;
    private final Unflushed unflushed;
    private final List<Outbox> byRank;

    /** The count of state changes at which no rank was congested. A race costs only another look. */
    private volatile long clearAt;

    /** Only the flusher uses it. */
    private boolean isCongested;

    Outboxes(Rings rings, Executor callbacks) {
        this.rings = rings;
        this.unflushed = new Unflushed(rings.size());
        this.byRank = IntStream.range(0, rings.size())
                .mapToObj(rank -> new Outbox(rings, unflushed, callbacks, rank))
                .toList();
    }

    Outbox to(int rank) {
        return byRank.get(rank);
    }

    List<Outbox> all() {
        return byRank;
    }

    Unflushed unflushed() {
        return unflushed;
    }

    /** Writes what there is room for, and returns how many bytes are left. */
    long flush() {
        return unflushed.sum(rank -> to(rank).flush());
    }

    boolean isCongested() {
        return isCongested;
    }

    void setCongested(boolean congested) {
        if (congested != isCongested) {
            isCongested = congested;
            for (int rank = 0; rank < rings.size(); rank++) {
                to(rank).failIfFails(rings.announce(rank, Rings.CONGESTED, congested));
            }
        }
    }

    /** Waits until no living rank is congested. */
    void awaitNoCongestion() {
        for (long changes = rings.stateChanges(); changes != clearAt; changes = rings.stateChanges()) {
            if (IntStream.range(0, rings.size()).anyMatch(this::isCongestedAndAlive)) {
                rings.awaitStateChange(changes);
            } else {
                clearAt = changes;
            }
        }
    }

    private boolean isCongestedAndAlive(int rank) {
        if (!rings.isIn(rank, Rings.CONGESTED)) {
            return false;
        }
        try {
            rings.checkAlive(rank);
            return true;
        } catch (PgasException gone) {
            return false;
        }
    }
}
