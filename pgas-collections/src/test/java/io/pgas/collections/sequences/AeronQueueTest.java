package io.pgas.collections.sequences;

import io.pgas.RouteKind;

class AeronQueueTest extends QueueContract {
    AeronQueueTest() {
        super(RouteKind.AERON);
    }
}
