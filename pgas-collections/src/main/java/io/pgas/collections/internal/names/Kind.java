package io.pgas.collections.internal.names;

import io.pgas.collections.internal.shard.OperationTable;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tally;
import io.pgas.internal.pool.Tracer;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerProvider;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A kind of structure: all that naming, serving, sweeping, checking and dumping need to know of it. A kind is found as a {@link
 * HandlerProvider}, so a rank serves and sweeps structures that it has never opened. Instances of one kind are equal.
 */
public abstract class Kind implements HandlerProvider {
    private static final int FIRST_SERVICE = 32;

    /** Gives the algorithm for a structure's pool in a mapped heap. The parameter may come from a request. */
    @FunctionalInterface
    public interface Opener<A> {
        A open(Pool pool, Heap heap, int parameter);
    }

    /** Apart, since a kind cannot be made while this class is being initialized. */
    private static final class Installed {
        static final Map<Integer, Kind> BY_CODE = new TreeMap<>();

        static {
            for (HandlerProvider provider : ServiceLoader.load(HandlerProvider.class, Kind.class.getClassLoader())) {
                if (provider instanceof Kind kind) {
                    Kind rival = BY_CODE.put(kind.code, kind);
                    assert rival == null : kind + " and " + rival + " have one code";
                }
            }
        }
    }

    private final int code;
    private final String name;
    private final int format;

    /**
     * Declares a kind.
     *
     * @param code 0 to 95. Heaps store it, so it never changes.
     * @param format the version of the stored layout that this release writes and reads
     */
    protected Kind(int code, String name, int format) {
        this.code = code;
        this.name = name;
        this.format = format;
    }

    public static List<Kind> all() {
        return List.copyOf(Installed.BY_CODE.values());
    }

    public static Kind of(int code) {
        Kind kind = Installed.BY_CODE.get(code);
        if (kind == null) {
            throw new IllegalArgumentException(
                    "this release knows no kind of structure " + code + "; run one release on all ranks");
        }
        return kind;
    }

    /** Returns the table that {@link #newTable} made, with its entries. */
    protected abstract OperationTable<?> operations();

    /** Returns a new tracer, which sweeps and checks a structure's part in one heap. */
    public abstract Tracer tracer(Pool pool, Heap heap, Descriptor descriptor);

    /** Returns what moves the blocks of a structure's part in one heap, or null if it has none that can move. */
    public @Nullable Relocator relocator(Pool pool, Heap heap) {
        return null;
    }

    /**
     * Returns what a structure's part in one heap needs done as time passes, or null. It is first run once some part has {@linkplain
     * Pool#requestUpkeep asked}.
     */
    public @Nullable PeriodicWork periodicWork(Pool pool, Heap heap, Descriptor descriptor) {
        return null;
    }

    /** Returns the counts of a structure's part in one heap, in a time that does not grow with the part. */
    public Counts counts(Pool pool, Heap heap, Descriptor descriptor) {
        return Counts.NONE;
    }

    /** Returns how structures of this kind are dumped and loaded. */
    public abstract Contents contents();

    /** Recovers what only a caller that reaches all of a structure's ranks can, on the ranks that have a tally. */
    public void sweepAcrossRanks(Structure structure, Map<Integer, Tally> tallies) {}

    /** Returns an empty table for this kind's operations. */
    public final <A> OperationTable<A> newTable(Opener<A> opener) {
        return new OperationTable<>(
                id(), (heap, token, parameter) -> opener.open(Pools.of(heap).open(token, poolKind()), heap, parameter));
    }

    /** Returns the kind of its pools, for {@link Pools#open}. */
    public final int poolKind() {
        return Catalog.POOL_KIND + 1 + code;
    }

    public final int code() {
        return code;
    }

    final int format() {
        return format;
    }

    @Override
    public final int id() {
        return FIRST_SERVICE + code;
    }

    @Override
    public final Handler create(Heap heap) {
        return operations().handlerOn(heap);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Kind kind && kind.code == code;
    }

    @Override
    public final int hashCode() {
        return code;
    }

    @Override
    public final String toString() {
        return name;
    }
}
