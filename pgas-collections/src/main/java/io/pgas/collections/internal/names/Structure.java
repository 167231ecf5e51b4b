package io.pgas.collections.internal.names;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.collections.internal.shard.Shard;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.route.Cluster;
import java.lang.System.Logger.Level;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a named structure of any kind: one {@link Pool} on each rank of its placement, whose root starts as zero. Each is a {@link Shard}.
 *
 * <p><b>Correctness.</b> One rank, the name's registrar, decides. The structure is created by one insertion into that rank's
 * {@link Catalog}, and ends when its registration there turns {@code DYING}. The destroyer then marks every other rank's
 * copy likewise, drops those, and drops the registrar's last; anybody who opens the name meanwhile does the same before creating it anew. So at most one
 * structure of a name is live, and its predecessors' confirmed copies are gone.
 *
 * <p>A copy is made by whoever first needs it: inserted as {@code TENTATIVE}, checked against the registrar, then confirmed.
 * If the structure was live after the insertion, any destroyer comes later and finds the copy. If it was not, the maker drops
 * the copy, which nobody has used; should the maker die first, the name's next structure drops it. A handle learns each
 * rank's token once and never another, so after {@link #destroy} every handle meets a destroyed pool or a failed check.
 *
 * <p>The exception is a rank whose loss of its heap an operator has accepted. Its tokens are learned again, and its parts start
 * empty. As a registrar it takes a name back from the confirmed copies, so that the other ranks' parts are not mistaken for those
 * of a predecessor. It does so as a copy is made: tentatively, until a copy is seen to be live afterwards. One dying copy is proof
 * that the structure has ended, and there is such proof for as long as part of it is gone and part is live: no copy is dropped
 * before all are marked, and if a rank cannot be reached, the others keep an empty, dying copy.
 *
 * <p>A restore makes its structures in stages of their own, which {@link RestoredName} explains.
 */
public final class Structure {
    private static final System.Logger LOG = System.getLogger(Structure.class.getName());

    /** How many absent ranks an open waits for, beyond the registrar, before it gives up. */
    private static final int MOST_ABSENT_COPIES = 2;

    private record Token(int epoch, long bits) {}

    private final Cluster cluster;
    private final Descriptor descriptor;
    private final int registrar;

    /** A racy cache of immutable objects. */
    private final @Nullable Token[] tokens;

    private Structure(Cluster cluster, Descriptor descriptor) {
        this.cluster = cluster;
        this.descriptor = descriptor;
        this.registrar = Placement.registrarOf(descriptor.name(), cluster.size());
        this.tokens = new Token[cluster.size()];
    }

    /**
     * Opens a name, creating its structure if there is none. An existing structure keeps its own placement and parameter,
     * which the caller may compare with its wishes through {@link #descriptor}.
     *
     * @throws IllegalArgumentException if the name is empty or too long, or stands for another kind or other codecs
     */
    public static Structure open(
            Cluster cluster, String name, Kind kind, List<Codec<?>> codecs, Placement placement, long parameter) {
        if (name.isEmpty() || name.length() > Descriptor.MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "a name has 1 to " + Descriptor.MAX_NAME_LENGTH + " characters, not " + name.length());
        }
        if (placement.endRank() > cluster.size()) {
            throw new IllegalArgumentException(
                    "there is no rank " + (placement.endRank() - 1) + ": ranks are 0 to " + (cluster.size() - 1));
        }
        List<String> labels = codecs.stream().map(CodecLabels::of).toList();
        return new Structure(cluster, Descriptor.of(name, kind, parameter, placement, labels)).findOrCreate();
    }

    /** Returns a handle on a structure that some rank's catalog has listed. */
    public static Structure listed(Cluster cluster, Descriptor descriptor) {
        return new Structure(cluster, descriptor);
    }

    /** Tells whether the part on that rank has outlived the structure, so that anybody may {@link #destroy} what is left. */
    public boolean isRemnant(int rank) {
        Registration part = find(rank);
        if (part == null || !part.isOf(descriptor.id())) {
            return false;
        }
        Registration original = findOriginal();
        return (original != null && original.isOf(descriptor.id()))
                ? original.stage() == Stage.DYING
                : part.stage() != Stage.LIVE;
    }

    /** Tells whether a rank has a part of the structure. One that has none holds nothing, and may have no room to make one. */
    public boolean hasPartOn(int rank) {
        Registration part = find(rank);
        return part != null && part.isOf(descriptor.id());
    }

    /** Returns what this handle's name stands for now, which may be another structure, or null. Creates nothing. */
    public @Nullable Registration lookUp() {
        return findAnywhere();
    }

    /** As {@link Cluster#nominalRank}. */
    public int nominalRank(int rank) {
        return cluster.nominalRank(rank);
    }

    public Descriptor descriptor() {
        return descriptor;
    }

    /**
     * Returns the token of the structure's pool on a rank of its placement. The first call for a rank asks that rank.
     *
     * @throws IllegalStateException if it finds that the structure has been destroyed
     */
    public long token(int rank) {
        Token token = tokens[rank];
        if (token == null || token.epoch() != cluster.epoch(rank)) {
            // First contact is what settles the epoch.
            cluster.route(rank);
            token = new Token(cluster.epoch(rank), attach(rank));
            tokens[rank] = token;
        }
        return token.bits();
    }

    /** Returns the way to the structure's part on a rank of its placement. Contacts nobody. */
    public <A> Shard<A> shard(OperationTable<A> operations, int rank) {
        return shard(operations, rank, (int) descriptor.parameter());
    }

    /** Does the same, for operations that are to go by another parameter than the structure's own. */
    public <A> Shard<A> shard(OperationTable<A> operations, int rank, int parameter) {
        return new Shard<>(cluster, rank, operations, () -> token(rank), parameter);
    }

    /** Does the same for each rank of the placement, from its first on. */
    public <A> Shard<A>[] shards(OperationTable<A> operations) {
        return shards(operations, this::token);
    }

    /** Does the same with a function that stands in for {@link #token}, and so may prepare a part before it is used. */
    @SuppressWarnings("unchecked") // An array, because every operation of a map looks its shard up.
    public <A> Shard<A>[] shards(OperationTable<A> operations, IntToLongFunction tokenOf) {
        return (Shard<A>[]) IntStream.range(placement().firstRank(), placement().endRank())
                .mapToObj(rank -> new Shard<>(
                        cluster, rank, operations, () -> tokenOf.applyAsLong(rank), (int) descriptor.parameter()))
                .toArray(Shard<?>[]::new);
    }

    /**
     * Ends the structure on every rank and frees its name. Does nothing to a later structure of that name.
     *
     * @throws RankUnavailableException if a rank could not be reached; the next destroy or open of the name finishes
     */
    public void destroy() {
        // A registrar that has lost its heap must have the name back before it can end it.
        findOriginal();
        markDying(registrar, descriptor);
        Set<Integer> copies = new TreeSet<>();
        IntStream.range(placement().firstRank(), placement().endRank()).forEach(copies::add);
        copies.remove(registrar);
        RankUnavailableException unmarked = onEach(copies, rank -> markDying(rank, descriptor));
        RankUnavailableException undropped = onEach(copies, rank -> {
            drop(rank, descriptor);
            if (unmarked != null) {
                leaveTombstone(rank);
            }
        });
        RankUnavailableException failure = unmarked != null ? unmarked : undropped;
        if (failure != null) {
            throw failure;
        }
        drop(registrar, descriptor);
    }

    /** Takes a step on each rank, removes those that cannot be reached, and returns the last such failure. */
    private static @Nullable RankUnavailableException onEach(Set<Integer> ranks, IntConsumer step) {
        RankUnavailableException failure = null;
        for (int rank : List.copyOf(ranks)) {
            try {
                step.accept(rank);
            } catch (RankUnavailableException unavailable) {
                failure = unavailable;
                ranks.remove(rank);
            }
        }
        return failure;
    }

    private void leaveTombstone(int rank) {
        try {
            register(rank, descriptor, Stage.DYING);
        } catch (OutOfGlobalMemoryException full) {
            LOG.log(Level.DEBUG, "rank " + rank + " has no room to remember the end of " + descriptor, full);
        }
    }

    /** This handle's descriptor is only a wish, and has no id. */
    private Structure findOrCreate() {
        while (true) {
            Registration found = findAnywhere();
            boolean created = false;
            if (found == null) {
                Descriptor proposal = descriptor.withId(new SecureRandom().nextLong());
                found = register(registrar, proposal, Stage.LIVE);
                created = found.isOf(proposal.id());
            }
            Structure structure = new Structure(cluster, found.descriptor());
            if (found.stage().isRestoring()) {
                throw new PgasException(
                        found.descriptor() + " is being restored from a backup; wait for 'pgas restore' to finish."
                                + " If that was killed, run it again, or run 'pgas restore --abandon'");
            }
            if (found.stage() != Stage.DYING) {
                found.descriptor().requireFits(descriptor);
                if (created) {
                    structure.copyEverywhere();
                }
                return structure;
            }
            structure.destroy();
        }
    }

    private @Nullable Registration findAnywhere() {
        try {
            Registration original = findOriginal();
            boolean ended = original != null
                    && IntStream.range(0, cluster.size()).anyMatch(rank -> endIfSucceeded(original, rank));
            return ended ? findOriginal() : original;
        } catch (RankUnavailableException unavailable) {
            Registration copy = findCopy();
            if (copy == null) {
                throw unavailable;
            }
            return copy;
        }
    }

    private @Nullable Registration findOriginal() {
        Registration original = find(registrar);
        return cluster.epoch(registrar) == 0 ? original : takeNameBack(original);
    }

    /**
     * Drops a registration that a restored registrar has brought back, if a rank that never went back in time has a live copy of
     * another structure of the name, which must be a later one. Tells whether it did.
     */
    private boolean endIfSucceeded(Registration original, int rank) {
        if (rank == registrar || cluster.epoch(registrar) == 0 || original.stage() != Stage.LIVE) {
            return false;
        }
        try {
            Registration copy = find(rank);
            if (copy == null
                    || !mayBeLater(copy, rank)
                    || copy.isOf(original.descriptor().id())) {
                return false;
            }
            drop(registrar, original.descriptor());
            return true;
        } catch (RankUnavailableException unavailable) {
            // The first use of that rank asks again.
            return false;
        }
    }

    private boolean mayBeLater(Registration copy, int rank) {
        return copy.stage() == Stage.LIVE && cluster.epoch(registrar) > 0 && cluster.epoch(rank) == 0;
    }

    /** Returns the registration that a registrar has after the loss of its heap, given the one that it has now. */
    private @Nullable Registration takeNameBack(@Nullable Registration found) {
        Registration original = found;
        while (original == null || original.stage() == Stage.TENTATIVE) {
            Registration witness = findWitness();
            boolean isLive = witness != null && witness.stage() == Stage.LIVE;
            if (original == null) {
                if (witness == null) {
                    return null;
                }
                original = register(registrar, witness.descriptor(), isLive ? Stage.TENTATIVE : Stage.DYING);
                continue;
            }
            if (witness != null && isLive && witness.isOf(original.descriptor().id())) {
                confirm(registrar, original);
            } else {
                markDying(registrar, original.descriptor());
            }
            original = find(registrar);
        }
        return original;
    }

    /** Returns a live copy of a structure that has no dying one; failing that a dying copy; or null. */
    private @Nullable Registration findWitness() {
        List<Registration> live = new ArrayList<>();
        List<Registration> dying = new ArrayList<>();
        for (int rank = 0; rank < cluster.size(); rank++) {
            Registration copy = rank == registrar ? null : find(rank);
            if (copy != null && copy.stage() != Stage.TENTATIVE) {
                (copy.stage() == Stage.LIVE ? live : dying).add(copy);
            }
        }
        live.removeIf(copy ->
                dying.stream().anyMatch(ended -> ended.isOf(copy.descriptor().id())));
        return live.isEmpty() ? dying.stream().findFirst().orElse(null) : live.getFirst();
    }

    private @Nullable Registration findCopy() {
        int absent = 0;
        for (int step = 0; step < placement().ranks() && absent < MOST_ABSENT_COPIES; step++) {
            int rank = placement().firstRank()
                    + Math.floorMod(cluster.rank() + step, placement().ranks());
            try {
                Registration copy = rank == registrar ? null : find(rank);
                if (copy != null && copy.stage() != Stage.TENTATIVE) {
                    return copy;
                }
            } catch (RankUnavailableException unavailable) {
                absent++;
            }
        }
        return null;
    }

    /** Lets reads and removals work without memory, and without the registrar, from now on. */
    private void copyEverywhere() {
        for (int rank = placement().firstRank(); rank < placement().endRank(); rank++) {
            try {
                token(rank);
            } catch (RankUnavailableException | OutOfGlobalMemoryException | IllegalStateException failure) {
                LOG.log(Level.DEBUG, "the first use of " + descriptor + " on rank " + rank + " will retry", failure);
            }
        }
    }

    private long attach(int rank) {
        if (rank == registrar) {
            Registration original = findOriginal();
            if (original == null || !original.isOf(descriptor.id())) {
                throw Pool.destroyed();
            }
            return original.token();
        }
        while (true) {
            Registration copy = register(rank, descriptor, Stage.TENTATIVE);
            if (copy.isOf(descriptor.id()) && copy.stage() == Stage.LIVE) {
                return copy.token();
            }
            if (copy.isOf(descriptor.id()) && copy.stage() == Stage.DYING) {
                // It stays, as proof, until the destruction is finished.
                throw Pool.destroyed();
            }
            Registration original = findOriginal();
            if (original == null
                    || !original.isOf(descriptor.id())
                    || (original.stage() != Stage.LIVE && !original.stage().isRestoring())) {
                drop(rank, descriptor);
                throw Pool.destroyed();
            }
            if (copy.isOf(descriptor.id())) {
                if (original.stage() == Stage.LIVE) {
                    confirm(rank, copy);
                }
                return copy.token();
            }
            if (mayBeLater(copy, rank)) {
                endIfSucceeded(original, rank);
            } else {
                // This structure was live after that copy was seen, so the copy is of an earlier one.
                drop(rank, copy.descriptor());
            }
        }
    }

    private Placement placement() {
        return descriptor.placement();
    }

    private @Nullable Registration find(int rank) {
        return catalog(rank).run(CatalogOperations.FIND, descriptor.name());
    }

    private Registration register(int rank, Descriptor subject, Stage stage) {
        return catalog(rank).get(CatalogOperations.REGISTER, new Registration(subject, 0, stage));
    }

    private void confirm(int rank, Registration tentative) {
        catalog(rank).run(CatalogOperations.CONFIRM, tentative);
    }

    private void markDying(int rank, Descriptor subject) {
        catalog(rank).run(CatalogOperations.ADVANCE, new Registration(subject, 0, Stage.DYING));
    }

    private void drop(int rank, Descriptor subject) {
        catalog(rank).run(CatalogOperations.DROP, subject);
    }

    private Shard<Heap> catalog(int rank) {
        return CatalogOperations.shard(cluster, rank);
    }
}
