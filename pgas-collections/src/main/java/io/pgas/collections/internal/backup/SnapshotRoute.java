package io.pgas.collections.internal.backup;

import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.route.SnapshotRequest;
import io.pgas.internal.route.SnapshotRequest.Outcome;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The way to a replicated shard as it was at a snapshot. It offers no mapped copy, which would show the present. */
record SnapshotRoute(Route live, int shard, long id) implements Route {
    @Override
    public RouteKind kind() {
        return live.kind();
    }

    @Override
    public @Nullable Heap heap() {
        return null;
    }

    @Override
    public ByteBuffer call(int handler, ByteBuffer request) {
        return body(live.call(HandlerIds.SNAPSHOTS, SnapshotRequest.encodeRead(id, handler, request)));
    }

    @Override
    public void post(int handler, ByteBuffer request, Completion completion) {
        completion.onSending();
        live.post(HandlerIds.SNAPSHOTS, SnapshotRequest.encodeRead(id, handler, request), new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                completion.succeeded(body(reply));
            }

            @Override
            public void failed(RuntimeException failure) {
                completion.failed(failure);
            }
        });
    }

    @Override
    public ByteBuffer await(Reply reply) {
        return live.await(reply);
    }

    @Override
    public void drain() {
        live.drain();
    }

    @Override
    public void awaitEvent(int event, int ticket, long nanos) {
        throw new UnsupportedOperationException("nothing happens in a snapshot");
    }

    private ByteBuffer body(ByteBuffer reply) {
        return switch (Outcome.read(reply)) {
            case DONE -> reply.slice().order(reply.order());
            case UNKNOWN -> throw new SnapshotLostException(shard);
            case NO_ROOM ->
                throw new PgasException(
                        "the primary of shard " + shard + " has no memory left for what has changed"
                                + " since the backup began; back up when less is written, or give the holders a larger Java heap");
        };
    }
}
