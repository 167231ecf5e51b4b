package io.pgas.collections.sim;

import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Every call of a run, numbered in the order of submission. A request travels with its number at its end. */
final class Calls {
    private static final int NO_SERVICE = -1;

    private final World world;
    private final List<TracedCall> all = new ArrayList<>();

    Calls(World world) {
        this.world = world;
    }

    TracedCall trace(Ledger ledger, int service, ByteBuffer request, Completion completion, Runnable onEnd) {
        ByteBuffer numbered = Wire.allocate(request.remaining() + Integer.BYTES);
        numbered.put(request.duplicate()).putInt(all.size()).flip();
        TracedCall call = new TracedCall(world, ledger, all.size(), service, numbered, completion, onEnd);
        all.add(call);
        ledger.onSubmitted(call);
        return call;
    }

    TracedCall traceMarker(Ledger ledger, Completion completion, Runnable onEnd) {
        TracedCall marker = trace(ledger, NO_SERVICE, Wire.allocate(0), completion, onEnd);
        marker.expectNoServing();
        return marker;
    }

    /** Takes the number off a request that has arrived. */
    TracedCall identify(ByteBuffer request) {
        int end = request.limit() - Integer.BYTES;
        int number = end < request.position() ? -1 : request.getInt(end);
        Violation.unless(number >= 0 && number < all.size(), "intact: a request arrived that nobody sent");
        request.limit(end);
        return all.get(number);
    }

    int count() {
        return all.size();
    }
}
