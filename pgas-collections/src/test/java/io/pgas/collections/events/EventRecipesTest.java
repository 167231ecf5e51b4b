package io.pgas.collections.events;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.Subscription;
import io.pgas.testing.Await;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/events.md. */
class EventRecipesTest {
    @AutoClose
    private final LocalCluster cluster = LocalCluster.start(1, _ -> {});

    private final Pgas pgas = cluster.rank(0);

    @Test
    void aTopic() throws InterruptedException {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();

        GlobalTopic<String> news = GlobalTopic.open(pgas, "news", Codec.STRING);
        Subscription subscription = news.subscribe(message -> heard.add(message));
        news.publish("prices have changed");

        assertEquals("prices have changed", heard.take());
        subscription.close();
    }

    @Test
    void aLocalCacheThatFollowsAMap() {
        Map<String, Long> local = new ConcurrentHashMap<>(Map.of("tea", 1L, "milk", 2L));

        GlobalMap<String, Long> prices = GlobalMap.builder(pgas, "prices", Codec.STRING, Codec.LONG)
                .changeFeed()
                .open();
        Subscription subscription = prices.subscribe(change -> local.remove(change.key()), missed -> local.clear());

        prices.put("tea", 3L);
        Await.until(() -> local.keySet().equals(Set.of("milk")), local::toString);
        subscription.close();
    }
}
