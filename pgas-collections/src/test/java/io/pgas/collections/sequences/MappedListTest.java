package io.pgas.collections.sequences;

import io.pgas.RouteKind;

class MappedListTest extends ListContract {
    MappedListTest() {
        super(RouteKind.MAPPED);
    }
}
