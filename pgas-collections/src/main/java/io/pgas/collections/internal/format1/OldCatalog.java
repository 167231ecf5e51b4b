package io.pgas.collections.internal.format1;

import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.counter.CounterContents;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.names.Registration.Stage;
import io.pgas.internal.heap.Format1Structures;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.memory.Damage;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Reads the catalog of a heap of format 1, and has each structure's part loaded into the new heap under the same id and stage. The
 * catalog is an {@link OldMap} with the seed 1, from a name to these little-endian fields, where a text is its length:4 and its bytes:
 *
 * <pre>
 * token:8 | kind:1 | 1:4 | id:8 | parameter:8 | first rank:4 | ranks:4 | number of codecs:4 | name | codec labels
 * </pre>
 */
public final class OldCatalog implements Format1Structures {
    private static final int CATALOG_POOL = 1;
    private static final int FIRST_STRUCTURE_POOL = 2;
    private static final List<Stage> STAGES = List.of(Stage.TENTATIVE, Stage.LIVE, Stage.DYING);

    /** By the code of their kind. A counter is the first word of its root. */
    private static final List<BiConsumer<OldPart, Consumer<Item>>> READERS = List.of(
            OldMap::read,
            OldQueue::read,
            OldList::read,
            OldWorkQueue::read,
            (part, sink) -> sink.accept(CounterContents.value(part.rootWord(0))));

    /** For {@link java.util.ServiceLoader}. */
    public OldCatalog() {}

    @Override
    public void copy(Memory old, HeapHeader header, Heap into) {
        OldPools pools = new OldPools(old);
        long catalog = pools.catalogToken();
        Set<Long> named = new HashSet<>(Set.of(catalog));
        if (catalog != 0) {
            Damage.require(pools.isLive(catalog, CATALOG_POOL), "the catalog's pool is missing");
            OldMap.read(pools, catalog, 1, entry -> {
                OldPart part = parse(pools, header, entry);
                if (pools.isLive(
                        part.token(),
                        FIRST_STRUCTURE_POOL + part.descriptor().kind().code())) {
                    Damage.require(named.add(part.token()), "a pool has two names");
                    copy(part, into);
                }
            });
        }
        pools.requireNamed(named);
    }

    private static void copy(OldPart part, Heap into) {
        Descriptor descriptor = part.descriptor();
        try {
            long stage = part.pools().stage(part.token());
            Damage.require(stage >= 0 && stage < STAGES.size(), "it is in no known stage");
            Pool pool = new Catalog(Pools.of(into)).add(descriptor, STAGES.get((int) stage));
            if (STAGES.get((int) stage) != Stage.DYING) {
                READERS.get(descriptor.kind().code())
                        .accept(part, descriptor.kind().contents().shardLoader(pool, into, descriptor));
            }
        } catch (PgasException failure) {
            throw Damage.is(failure) ? Damage.found(descriptor + ": " + Damage.clauseOf(failure)) : failure;
        }
    }

    private static OldPart parse(OldPools pools, HeapHeader header, Item entry) {
        ByteBuffer in = Wire.wrap(entry.value());
        try {
            long token = Wire.getLong(in);
            int code = in.hasRemaining() ? in.get() : -1;
            Wire.require(code >= 0 && code < READERS.size() && Wire.getInt(in) == 1, "the kind or the format");
            long id = Wire.getLong(in);
            long parameter = Wire.getLong(in);
            Placement placement = new Placement(Wire.getInt(in), Wire.getInt(in));
            Wire.require(placement.ranks() <= header.clusterSize() - placement.firstRank(), "the placement");
            int codecs = Wire.getInt(in);
            byte[] name = Wire.getBytes(in);
            Damage.require(Arrays.equals(name, entry.key()), "the catalog has a structure under another's name");
            List<String> labels = new ArrayList<>();
            while (labels.size() < codecs) {
                labels.add(Codec.STRING.decode(Wire.getBytes(in)));
            }
            Descriptor descriptor =
                    Descriptor.of(Codec.STRING.decode(name), Kind.of(code), parameter, placement, labels);
            return new OldPart(pools, token, header.rank(), descriptor.withId(id));
        } catch (IllegalArgumentException malformed) {
            throw Damage.found("an entry of the catalog cannot be read (" + malformed.getMessage() + ")");
        }
    }
}
