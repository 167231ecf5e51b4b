package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListPart.Census;
import io.pgas.collections.internal.list.ListPart.Tip;
import io.pgas.collections.internal.names.Kind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Service;
import io.pgas.internal.route.ServiceProvider;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;

/**
 * Takes the steps of {@link ListPart} for callers that cannot map the heap.
 *
 * <pre>
 * request   the pool's token:8 | operation:1 | arguments
 *
 * operation       arguments                         reply
 * CREATE          order:8 | the element             node:8
 * REORDER         node:8 | order:8                  1 or 0:8
 * APPEND          last:8 | node:8                   successor:8
 * ADVANCE_TAIL    from:8 | to:8                     node:8 | order:8
 * BYPASS          before:8 | node:8 | successor:8   1 or 0:8
 * FREE            node:8
 * WALK            a scan's request                  its progress
 * CREATE_REMOVED  order:8                           node:8
 * CENSUS          first slot:8                      next slot:8, then for each node: node:8 | order:8
 * DISCARD         node:8 | order:8                  1 or 0:8
 * </pre>
 */
public final class ListService implements ServiceProvider {
    static final int ID = 33;
    static final int HEADER_BYTES = Long.BYTES + 1;

    private static final Operation[] OPERATIONS = Operation.values();

    /** The order is part of the wire format. */
    enum Operation {
        CREATE,
        REORDER,
        APPEND,
        ADVANCE_TAIL,
        BYPASS,
        FREE,
        WALK,
        CREATE_REMOVED,
        CENSUS,
        DISCARD
    }

    /** For {@link java.util.ServiceLoader}. */
    public ListService() {}

    @Override
    public int id() {
        return ID;
    }

    @Override
    public Service create(Heap heap) {
        Pools pools = Pools.of(heap);
        return request -> {
            Pool pool = pools.open(Wire.getLong(request), Kind.LIST.poolKind());
            return serve(new MappedPart(pool, heap.rank()), request);
        };
    }

    private static ByteBuffer serve(MappedPart part, ByteBuffer request) {
        return switch (Wire.getConstant(request, OPERATIONS)) {
            case CREATE -> {
                long order = Wire.getLong(request);
                yield reply(part.create(Batches.get(request), order));
            }
            case REORDER -> reply(part.reorder(node(request), Wire.getLong(request)) ? 1 : 0);
            case APPEND -> reply(part.append(nodeOrHead(request), node(request)));
            case ADVANCE_TAIL -> {
                Tip tip = part.advanceTail(nodeOrHead(request), nodeOrHead(request));
                yield reply(tip.node(), tip.order());
            }
            case BYPASS -> reply(part.bypass(nodeOrHead(request), node(request), node(request)) ? 1 : 0);
            case FREE -> {
                part.free(node(request));
                yield reply();
            }
            case WALK -> {
                Scan scan = Scan.fromRequest(request);
                part.walk(scan);
                yield scan.progress();
            }
            case CREATE_REMOVED -> reply(part.createRemoved(Wire.getLong(request)));
            case CENSUS -> {
                long firstSlot = Wire.getLong(request);
                Wire.require(firstSlot >>> NodePointer.SLOT_BITS == 0, "a slot");
                yield reply(part.census((int) firstSlot));
            }
            case DISCARD -> reply(part.discard(new Place(node(request), Wire.getLong(request))) ? 1 : 0);
        };
    }

    private static ByteBuffer reply(Census census) {
        ByteBuffer reply =
                Wire.allocate((1 + 2 * census.nodes().size()) * Long.BYTES).putLong(census.next());
        census.nodes().forEach(place -> reply.putLong(place.node()).putLong(place.order()));
        return reply.flip();
    }

    private static long node(ByteBuffer request) {
        long node = nodeOrHead(request);
        Wire.require(node != Scan.HEAD, "a node's pointer");
        return node;
    }

    private static long nodeOrHead(ByteBuffer request) {
        long node = Wire.getLong(request);
        Wire.require(node == Scan.HEAD || NodePointer.isWellFormed(node), "a node's pointer");
        return node;
    }

    private static ByteBuffer reply(long... words) {
        ByteBuffer reply = Wire.allocate(words.length * Long.BYTES);
        reply.asLongBuffer().put(words);
        return reply;
    }
}
