package io.pgas.collections.internal.sweep;

import io.pgas.PgasException;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.names.Inventory.Part;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Registration;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.names.Structure;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.route.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Sweeps a whole cluster: first what spans ranks, which is half-destroyed structures and lists, and then each heap in turn. */
public final class ClusterSweep {
    private final Cluster cluster;
    private final List<Tally> tallies;

    /** The parts on each rank that could be reached. */
    private final Map<Integer, List<Part>> parts = new LinkedHashMap<>();

    private ClusterSweep(Cluster cluster) {
        this.cluster = cluster;
        this.tallies = Stream.generate(Tally::new).limit(cluster.size()).toList();
    }

    /**
     * Returns a tally for each rank. A failure is an obstacle in a tally, and the sweep goes on with the rest.
     *
     * @param patience the longest wait for a stalled operation or another sweeper
     */
    public static List<Tally> run(Cluster cluster, Duration patience) {
        ClusterSweep sweep = new ClusterSweep(cluster);
        for (int rank = 0; rank < cluster.size(); rank++) {
            sweep.takeInventory(rank);
        }
        // Both need every rank, and would wait for an absent one again and again.
        if (sweep.parts.size() == cluster.size()) {
            Set<Descriptor> ended = sweep.destroyRemnants();
            sweep.parts.values().stream()
                    .flatMap(List::stream)
                    .map(Part::descriptor)
                    .filter(descriptor -> !ended.contains(descriptor))
                    .filter(Descriptor::isReadable)
                    .distinct()
                    .forEach(sweep::sweepAcrossRanks);
        }
        sweep.parts.keySet().forEach(rank -> sweep.sweepHeap(rank, patience));
        return sweep.tallies;
    }

    /** Sweeps what spans ranks, as far as one heap has a share in it. It calls other ranks only for a list or a remnant. */
    static void sweepPartsIn(Cluster cluster, Heap heap, Tally tally) {
        for (Registration part : new Catalog(Pools.of(heap)).list()) {
            Descriptor descriptor = part.descriptor();
            attempt(tally, descriptor + " was not swept", () -> {
                Structure structure = Structure.listed(cluster, descriptor);
                if (part.stage() != Stage.LIVE && structure.isRemnant(heap.rank())) {
                    structure.destroy();
                    tally.add(Tally.Item.POOLS, 1);
                } else if (descriptor.isReadable()) {
                    descriptor.kind().sweepAcrossRanks(structure, Map.of(heap.rank(), tally));
                }
            });
        }
    }

    private void takeInventory(int rank) {
        attempt(
                rank,
                "this heap, lists and half-destroyed structures were not swept",
                () -> parts.put(rank, Inventory.of(cluster, rank).parts()));
    }

    private Set<Descriptor> destroyRemnants() {
        Set<Descriptor> ended = new LinkedHashSet<>();
        parts.forEach((rank, found) -> found.forEach(part ->
                attempt(rank, part.descriptor() + " was not checked", () -> destroyIfRemnant(rank, part, ended))));
        return ended;
    }

    private void destroyIfRemnant(int rank, Part part, Set<Descriptor> ended) {
        Structure structure = Structure.listed(cluster, part.descriptor());
        if (!ended.contains(part.descriptor()) && structure.isRemnant(rank)) {
            structure.destroy();
            ended.add(part.descriptor());
        }
        if (ended.contains(part.descriptor())) {
            tallies.get(rank).add(Tally.Item.POOLS, 1);
            tallies.get(rank).add(Tally.Item.BYTES, part.reservedBytes());
        }
    }

    private void sweepAcrossRanks(Descriptor descriptor) {
        Map<Integer, Tally> byRank = new HashMap<>();
        IntStream.range(0, tallies.size()).forEach(rank -> byRank.put(rank, tallies.get(rank)));
        attempt(
                Placement.registrarOf(descriptor.name(), cluster.size()),
                descriptor + " was not swept",
                () -> descriptor.kind().sweepAcrossRanks(Structure.listed(cluster, descriptor), byRank));
    }

    private void sweepHeap(int rank, Duration patience) {
        attempt(rank, "this heap was not swept", () -> tallies.get(rank).addAll(Sweeper.run(cluster, rank, patience)));
    }

    private void attempt(int rank, String consequence, Runnable step) {
        attempt(tallies.get(rank), consequence, step);
    }

    private static void attempt(Tally tally, String consequence, Runnable step) {
        try {
            step.run();
        } catch (PgasException | IllegalStateException failure) {
            tally.addObstacle(consequence + ": " + failure.getMessage());
        }
    }
}
