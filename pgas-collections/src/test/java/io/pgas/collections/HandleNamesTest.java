package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import org.junit.jupiter.api.Test;

class HandleNamesTest {
    @Test
    void everyKindOfHandleTellsItsName() {
        try (LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN)) {
            Pgas pgas = cluster.rank(0);
            GlobalMap<Long, Long> map = GlobalMap.open(pgas, "map", Codec.LONG, Codec.LONG);

            assertEquals("map", map.name());
            assertEquals("queue", GlobalQueue.open(pgas, "queue", Codec.LONG).name());
            assertEquals("list", GlobalList.open(pgas, "list", Codec.LONG).name());
            assertEquals("work", WorkQueue.open(pgas, "work", Codec.LONG).name());
        }
    }
}
