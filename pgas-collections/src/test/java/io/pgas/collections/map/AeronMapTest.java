package io.pgas.collections.map;

import io.pgas.RouteKind;
import java.time.Duration;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class AeronMapTest extends MapContract {
    AeronMapTest() {
        super(RouteKind.AERON);
    }

    @TestFactory
    DynamicNode isAConcurrentMapWithAllOptions() {
        Duration hour = Duration.ofHours(1);
        return concurrentMapSuite(
                "cache",
                () -> open(map ->
                        map.expireAfterWrite(hour).expireAfterAccess(hour).maximumBytes(1 << 20)));
    }
}
