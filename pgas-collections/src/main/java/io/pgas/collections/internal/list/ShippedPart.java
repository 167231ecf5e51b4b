package io.pgas.collections.internal.list;

import io.pgas.collections.internal.chain.Scan;
import io.pgas.collections.internal.chain.Scan.Place;
import io.pgas.collections.internal.list.ListService.Operation;
import io.pgas.internal.route.Route;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A list's steps on a heap that is not mapped here: its owner takes each through {@link ListService}. */
record ShippedPart(Route route, long token) implements ListPart {
    @Override
    public long create(byte[] element, long order) {
        ByteBuffer request = request(Operation.CREATE, Long.BYTES + Wire.sizeOf(element));
        return call(Wire.putBytes(request.putLong(order), element)).getLong();
    }

    @Override
    public long createRemoved(long order) {
        return call(Operation.CREATE_REMOVED, order).getLong();
    }

    @Override
    public boolean reorder(long node, long order) {
        return call(Operation.REORDER, node, order).getLong() != 0;
    }

    @Override
    public long append(long last, long node) {
        return call(Operation.APPEND, last, node).getLong();
    }

    @Override
    public Tip advanceTail(long from, long to) {
        ByteBuffer reply = call(Operation.ADVANCE_TAIL, from, to);
        return new Tip(reply.getLong(), reply.getLong());
    }

    @Override
    public boolean bypass(long before, long node, long successor) {
        return call(Operation.BYPASS, before, node, successor).getLong() != 0;
    }

    @Override
    public void free(long node) {
        call(Operation.FREE, node);
    }

    @Override
    public void walk(Scan scan) {
        scan.absorb(call(scan.putRequest(request(Operation.WALK, scan.requestBytes()))));
    }

    @Override
    public Census census(int firstSlot) {
        ByteBuffer reply = call(Operation.CENSUS, firstSlot);
        int next = (int) reply.getLong();
        List<Place> nodes = new ArrayList<>();
        while (reply.hasRemaining()) {
            nodes.add(new Place(reply.getLong(), reply.getLong()));
        }
        return new Census(nodes, next);
    }

    @Override
    public boolean discard(Place place) {
        return call(Operation.DISCARD, place.node(), place.order()).getLong() != 0;
    }

    private ByteBuffer call(Operation operation, long... words) {
        ByteBuffer request = request(operation, words.length * Long.BYTES);
        for (long word : words) {
            request.putLong(word);
        }
        return call(request);
    }

    private ByteBuffer call(ByteBuffer request) {
        return route.call(ListService.ID, request.flip());
    }

    private ByteBuffer request(Operation operation, int argumentBytes) {
        return Wire.putConstant(
                Wire.allocate(ListService.HEADER_BYTES + argumentBytes).putLong(token), operation);
    }
}
