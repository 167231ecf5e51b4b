package io.pgas.collections.map;

import io.pgas.RouteKind;

class AeronCacheTest extends CacheContract {
    AeronCacheTest() {
        super(RouteKind.AERON);
    }
}
