package io.pgas.collections.map;

import io.pgas.RouteKind;

class MappedCacheTest extends CacheContract {
    MappedCacheTest() {
        super(RouteKind.MAPPED);
    }
}
