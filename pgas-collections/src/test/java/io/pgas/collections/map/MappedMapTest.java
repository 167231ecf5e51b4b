package io.pgas.collections.map;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.LocalCluster;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import org.junit.jupiter.api.Test;

class MappedMapTest extends MapContract {
    MappedMapTest() {
        super(RouteKind.MAPPED);
    }

    @Test
    void itWorksUnderTheLargestHeapLimit() {
        try (LocalCluster large = LocalCluster.start(1, config -> config.heapLimit(1L << 40))) {
            assertEquals(
                    5,
                    GlobalMap.open(large.rank(0), "map", Codec.LONG, Codec.LONG).addAndGet(1L, 5));
        }
    }
}
