package io.pgas.collections.internal.names;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.collections.internal.partition.BucketGeometry;
import io.pgas.collections.internal.partition.KeyHash;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.collections.internal.partition.Page;
import io.pgas.collections.internal.partition.Partition;
import io.pgas.collections.internal.partition.PartitionRelocator;
import io.pgas.collections.internal.partition.PartitionTracer;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.pool.Relocator;
import io.pgas.internal.pool.Tracer;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The structures that have a part in one heap: a {@link Partition} in the heap's anchor pool.
 *
 * <pre>
 * key     the name
 * value   the token of the structure's pool:8 | its {@link Descriptor}
 * </pre>
 *
 * <p>The {@link Stage} is the pool's label word. A registration exists from the insertion of its entry until its pool is
 * destroyed; whoever finds an entry with a destroyed pool removes it. So only {@link #register} needs memory. A caller that
 * dies in it leaks one empty pool, until a sweep.
 */
public final class Catalog {
    /** The kind of the anchor pool. */
    public static final int POOL_KIND = 1;

    private static final long SEED = 1;
    private static final List<Stage> STAGES = List.of(Stage.values());

    /** Some of a heap's registrations, and where to go on, or 0 after the last. */
    record Listing(List<Registration> registrations, long next) {}

    private final Pools pools;

    public Catalog(Pools pools) {
        this.pools = pools;
    }

    /** Returns the tracer for the anchor pool. */
    public static Tracer tracer(Pool anchor) {
        return new PartitionTracer(anchor, BucketGeometry.STANDARD, SEED);
    }

    /** Returns the relocator for the anchor pool. */
    public static Relocator relocator(Pool anchor) {
        return new PartitionRelocator(anchor, BucketGeometry.STANDARD);
    }

    /** Returns every registration in this heap. */
    public List<Registration> list() {
        List<Registration> found = new ArrayList<>();
        long from = 0;
        do {
            Listing listing = listFrom(from);
            found.addAll(listing.registrations());
            from = listing.next();
        } while (from != 0);
        return found;
    }

    /** Registers a part that a migration has read, in a heap that nobody else uses. Returns its empty pool. */
    public Pool add(Descriptor descriptor, Stage stage) {
        return pool(register(descriptor, stage).token(), descriptor);
    }

    /** Returns a bounded number of registrations, starting at 0 or at an earlier listing's {@code next}. */
    Listing listFrom(long from) {
        Pool anchor = pools.anchor();
        if (anchor == null) {
            return new Listing(List.of(), 0);
        }
        List<Registration> found = new ArrayList<>();
        Page page = entries(anchor).page(from, Integer.MAX_VALUE, true);
        for (Page.Item item : page.items()) {
            Registration registration = read(item.value());
            if (registration != null) {
                Damage.require(
                        Arrays.equals(
                                item.key(),
                                Codec.STRING.encode(registration.descriptor().name())),
                        "the catalog has a structure under another's name");
                found.add(registration);
            }
        }
        return new Listing(found, page.next());
    }

    @Nullable
    Registration find(String name) {
        while (true) {
            byte[] value = apply(KeyOp.GET, name, NOTHING, NOTHING);
            if (value == null) {
                return null;
            }
            Registration registration = read(value);
            if (registration != null) {
                return registration;
            }
            apply(KeyOp.REMOVE_IF, name, NOTHING, value);
        }
    }

    /** Returns the name's registration, which is a new one for {@code descriptor} if there was none. */
    Registration register(Descriptor descriptor, Stage stage) {
        while (true) {
            Registration existing = find(descriptor.name());
            if (existing != null) {
                return existing;
            }
            pools.ensureAnchor(POOL_KIND);
            Pool pool = pools.create(descriptor.kind().poolKind());
            try (Guard _ = pool.enter()) {
                pool.memory().putLongVolatile(pool.layoutAddress(), descriptor.format());
            }
            raise(pool, stage);
            byte[] value = Descriptor.FORM
                    .encode(Long.BYTES, descriptor)
                    .putLong(pool.token())
                    .array();
            try {
                if (apply(KeyOp.PUT_IF_ABSENT, descriptor.name(), value, NOTHING) == null) {
                    return new Registration(descriptor, pool.token(), stage);
                }
            } catch (OutOfGlobalMemoryException full) {
                pool.destroy();
                throw full;
            }
            pool.destroy();
        }
    }

    /** Moves the registration with that id forward to {@code stage}, unless it is further. Tells whether it has yet to end. */
    boolean advance(String name, long id, Stage stage) {
        Registration registration = find(name);
        Stage reached = registration != null && registration.isOf(id)
                ? raise(pool(registration.token(), registration.descriptor()), stage)
                : null;
        return reached != null && reached != Stage.DYING;
    }

    /** Makes the registration with that id {@code DYING} if it is still in {@code stage}, and tells whether it did. */
    boolean endIfIn(String name, long id, Stage stage) {
        Registration registration = find(name);
        if (registration == null || !registration.isOf(id)) {
            return false;
        }
        Pool pool = pool(registration.token(), registration.descriptor());
        try (Guard guard = pool.tryEnter()) {
            return guard != null
                    && pool.memory()
                            .compareAndSetLong(pool.labelAddress(), STAGES.indexOf(stage), STAGES.indexOf(Stage.DYING));
        }
    }

    /** Makes the copy with that token live, if it exists. An id would also name a copy made after a destroyer had passed. */
    void confirm(String name, long token) {
        Registration registration = find(name);
        if (registration != null && registration.token() == token) {
            raise(pool(token, registration.descriptor()), Stage.LIVE);
        }
    }

    /** Destroys the pool of the registration with that id, if it exists. */
    void drop(String name, long id) {
        Registration registration = find(name);
        if (registration != null && registration.isOf(id)) {
            pool(registration.token(), registration.descriptor()).destroy();
            find(name);
        }
    }

    private @Nullable Registration read(byte[] value) {
        ByteBuffer from = Wire.wrap(value);
        Descriptor descriptor;
        Pool pool;
        try {
            long token = Wire.getLong(from);
            descriptor = Descriptor.FORM.read(from);
            pool = pool(token, descriptor);
        } catch (IllegalArgumentException malformed) {
            throw Damage.found("an entry of the catalog cannot be read (" + malformed.getMessage() + ")");
        }
        Stage stage = raise(pool, Stage.TENTATIVE);
        return stage == null ? null : new Registration(descriptor, pool.token(), stage);
    }

    /** Returns the stage that the pool is now in, or null if it has been destroyed. */
    private static @Nullable Stage raise(Pool pool, Stage atLeast) {
        long wanted = STAGES.indexOf(atLeast);
        try (Guard guard = pool.tryEnter()) {
            if (guard == null) {
                return null;
            }
            long label;
            while ((label = pool.memory().getLongVolatile(pool.labelAddress())) < wanted) {
                pool.memory().compareAndSetLong(pool.labelAddress(), label, wanted);
            }
            Damage.require(label < STAGES.size(), "a structure is in no known stage");
            return STAGES.get((int) label);
        }
    }

    private Pool pool(long token, Descriptor descriptor) {
        return pools.open(token, descriptor.kind().poolKind());
    }

    private byte @Nullable [] apply(KeyOp op, String name, byte[] value, byte[] expected) {
        Pool anchor = pools.anchor();
        byte[] key = Codec.STRING.encode(name);
        return anchor == null ? null : entries(anchor).apply(op, KeyHash.of(SEED, key), key, value, expected);
    }

    private static Partition entries(Pool anchor) {
        return new Partition(anchor, BucketGeometry.STANDARD);
    }
}
