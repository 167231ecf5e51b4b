package io.pgas.stress.map;

import io.pgas.RouteKind;

class AeronMapTest extends MapContract {
    AeronMapTest() {
        super(RouteKind.AERON);
    }
}
