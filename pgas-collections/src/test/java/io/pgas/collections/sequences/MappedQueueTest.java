package io.pgas.collections.sequences;

import io.pgas.RouteKind;

class MappedQueueTest extends QueueContract {
    MappedQueueTest() {
        super(RouteKind.MAPPED);
    }
}
