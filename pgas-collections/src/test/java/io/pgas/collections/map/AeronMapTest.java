package io.pgas.collections.map;

import io.pgas.RouteKind;

class AeronMapTest extends MapContract {
    AeronMapTest() {
        super(RouteKind.AERON);
    }
}
