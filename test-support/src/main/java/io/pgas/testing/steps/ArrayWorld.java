package io.pgas.testing.steps;

import io.pgas.internal.pool.PoolGeometry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** A cluster of {@link ArrayHeap}s, and the participants that use them. */
public final class ArrayWorld {
    private final List<ArrayHeap> heaps;
    private final PoolGeometry geometry;
    private final List<Participant> participants = new CopyOnWriteArrayList<>();

    /** Makes heaps with {@linkplain PoolGeometry#TINY tiny} pools, whose bookkeeping takes 17 of the pages' addresses. */
    public ArrayWorld(int ranks, int pages) {
        this(ranks, pages, PoolGeometry.TINY);
    }

    public ArrayWorld(int ranks, int pages, PoolGeometry geometry) {
        this.heaps = Stream.generate(() -> new ArrayHeap(pages)).limit(ranks).toList();
        this.geometry = geometry;
    }

    public ArrayHeap heap(int rank) {
        return heaps.get(rank);
    }

    /** Returns the bytes reserved in all heaps. */
    public long reservedBytes() {
        return heaps.stream().mapToLong(ArrayHeap::reservedBytes).sum();
    }

    /** Adds a process that maps every heap. Its rank is -1 for a client. Several may claim one rank, as after a restart. */
    public Participant join(int rank) {
        return join(rank, mapped -> true);
    }

    /** Adds a process that maps only some heaps. What it ships to the others is run by an owner that never fails. */
    public synchronized Participant join(int rank, IntPredicate maps) {
        Participant participant = new Participant(this, participants.size() + 1, rank, maps);
        participants.add(participant);
        return participant;
    }

    int size() {
        return heaps.size();
    }

    PoolGeometry geometry() {
        return geometry;
    }

    List<Participant> participants() {
        return participants;
    }

    boolean isAlive(long mapper) {
        return participants.get(Math.toIntExact(mapper - 1)).isAlive();
    }
}
