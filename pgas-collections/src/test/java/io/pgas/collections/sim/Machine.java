package io.pgas.collections.sim;

import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.OrphanedSegments;
import io.pgas.internal.heap.SegmentAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Where one rank, or one client after another, runs. A rank's heap is a real file, which outlives its processes. */
final class Machine implements AutoCloseable {
    private static final long HEAP_LIMIT = 64 << 20;

    final int number;
    final int rank;

    /** The process that runs here or ran here last; null before the first. */
    Node node;

    /** The directory in which its next process finds its neighbours. */
    Path host;

    private final World world;
    private final List<Integer> nonces = new ArrayList<>();
    private final Path heapPath;

    Machine(World world, int number, Path directory) {
        this.world = world;
        this.number = number;
        this.rank = number < world.plan.ranks() ? number : -1;
        this.heapPath = directory.resolve("heap-" + number);
        this.host = world.host(number % world.plan.hosts());
    }

    /** Makes the rank's heap, and returns a view of it that belongs to no process. */
    HeapFile format() {
        HeapHeader header = new HeapHeader(newUuid(), rank, world.plan.ranks(), world.plan.service(), HEAP_LIMIT);
        try {
            return HeapFile.create(heapPath, header, HEAP_LIMIT);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    boolean isRunning() {
        return node != null && node.isAlive();
    }

    void start(String address) {
        if (rank < 0) {
            int sizeIfTold = world.dice.nextBoolean() ? world.plan.ranks() : 0;
            node = new Node(world, this, record(address, sizeIfTold, 1, newUuid()), null, null);
        } else {
            node = startRank(address);
        }
        world.network.listen(node);
        world.onStart(node);
    }

    void kill() {
        world.onStop(node);
        world.network.stopListening(node);
        node.die();
    }

    @Override
    public void close() {
        if (isRunning()) {
            node.die();
        }
        try {
            Files.deleteIfExists(heapPath);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Node startRank(String address) {
        try {
            HeapFile file = HeapFile.open(heapPath);
            OrphanedSegments orphans = node == null ? null : OrphanedSegments.takeOver(file, HEAP_LIMIT);
            long incarnation = world.sabotage == Sabotage.INCARNATION_REUSED
                    ? 1
                    : file.heap().incarnation();
            RankRecord record = record(
                    address,
                    world.plan.ranks(),
                    incarnation,
                    file.heap().header().uuid());
            return new Node(world, this, record, file, new SegmentAllocator(file.heap(), orphans));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private RankRecord record(String address, int size, long incarnation, UUID uuid) {
        if (rank >= 0 && world.plan.service() && nonces.size() < incarnation) {
            nonces.addFirst(world.dice.nextInt());
        }
        return new RankRecord(
                address, "simulated", rank, size, incarnation, uuid, world.plan.service(), 0, List.copyOf(nonces));
    }

    private UUID newUuid() {
        return new UUID(world.dice.nextLong(), world.dice.nextLong());
    }
}
