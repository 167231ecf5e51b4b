package io.pgas.collections.internal.names;

import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.util.stream.IntStream;

/**
 * The steps by which a restore makes one structure, so that users find it complete or not at all.
 *
 * <p><b>Correctness.</b> The registrar's registration starts as {@code LOADING}, which takes the name and makes every open fail. Only its
 * creator writes to the structure, and moves it to {@code LOADED} after the last item. So a structure that is {@code LOADED} is
 * complete, whoever was killed, and any restore of that backup may publish it. Until then its copies stay tentative, so that nobody
 * takes one for proof of a live structure while the registrar is down. A restore ends another's structure only by a CAS from the stage in
 * which it saw it, so it never ends one that has been published; and the other restore then fails at its next step.
 */
public final class RestoredName {
    private final Cluster cluster;
    private final Descriptor descriptor;

    public RestoredName(Cluster cluster, Descriptor descriptor) {
        this.cluster = cluster;
        this.descriptor = descriptor;
    }

    /** Registers the structure as {@code LOADING}, unless its name is taken. Returns the name's registration. */
    public Registration reserve() {
        return registrar().get(CatalogOperations.REGISTER, in(Stage.LOADING));
    }

    /** Notes that every item has been loaded. Makes the parts that got none, so that publishing needs no memory. */
    public void markLoaded() {
        Structure structure = Structure.listed(cluster, descriptor);
        IntStream.range(
                        descriptor.placement().firstRank(),
                        descriptor.placement().endRank())
                .forEach(structure::token);
        advance(Stage.LOADED);
    }

    /** Lets everybody open a structure that is {@code LOADED}. Does no harm if repeated. */
    public void publish() {
        Structure structure = Structure.listed(cluster, descriptor);
        for (int rank = descriptor.placement().firstRank();
                rank < descriptor.placement().endRank();
                rank++) {
            if (rank != registrarRank()) {
                Registration copy = new Registration(descriptor, structure.token(rank), Stage.TENTATIVE);
                CatalogOperations.shard(cluster, rank).run(CatalogOperations.CONFIRM, copy);
            }
        }
        advance(Stage.LIVE);
    }

    /** Destroys the structure if it is still in that stage, and tells whether it was. */
    public boolean abandon(Stage stage) {
        boolean ended = registrar().get(CatalogOperations.END_IF_IN, in(stage));
        if (ended) {
            Structure.listed(cluster, descriptor).destroy();
        }
        return ended;
    }

    private void advance(Stage stage) {
        if (!registrar().get(CatalogOperations.ADVANCE, in(stage))) {
            throw Pool.destroyed();
        }
    }

    private Registration in(Stage stage) {
        return new Registration(descriptor, 0, stage);
    }

    private Shard<Heap> registrar() {
        return CatalogOperations.shard(cluster, registrarRank());
    }

    private int registrarRank() {
        return Placement.registrarOf(descriptor.name(), cluster.size());
    }
}
