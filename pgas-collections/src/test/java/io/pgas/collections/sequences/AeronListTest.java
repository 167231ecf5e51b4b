package io.pgas.collections.sequences;

import io.pgas.RouteKind;

class AeronListTest extends ListContract {
    AeronListTest() {
        super(RouteKind.AERON);
    }
}
