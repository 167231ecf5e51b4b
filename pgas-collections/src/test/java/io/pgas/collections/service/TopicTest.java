package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalTopic;
import io.pgas.collections.Subscription;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"MAPPED", "AERON"})
class TopicTest {
    /** What a long costs of a topic's retention. */
    private static final int COST = 136;

    private static final long HEAP_LIMIT = 24 << 20;

    @AutoClose
    private final InProcessService service;

    private final Pgas home;
    private final Pgas client;

    /** Notes each message, and each gap as its length negated. */
    private static final class Heard implements Consumer<Long> {
        private final ConcurrentLinkedQueue<Long> all = new ConcurrentLinkedQueue<>();
        final Subscription subscription;

        Heard(GlobalTopic<Long> topic) {
            this(topic, _ -> {});
        }

        Heard(GlobalTopic<Long> topic, Consumer<Long> afterwards) {
            subscription = topic.subscribe(andThen(afterwards), missed -> accept(-missed));
        }

        @Override
        public void accept(Long message) {
            all.add(message);
        }

        List<Long> first(int count) {
            Await.until(() -> all.size() >= count, () -> count + " messages, not " + all.size());
            return List.copyOf(all);
        }

        Throwable failure() {
            return assertThrows(CompletionException.class, subscription.ended()::join)
                    .getCause();
        }
    }

    TopicTest(RouteKind route) {
        service = new InProcessService(1, route);
        home = service.rank(0, config -> config.heapLimit(HEAP_LIMIT));
        client = service.client();
    }

    private static GlobalTopic<Long> topic(Pgas member) {
        return GlobalTopic.open(member, "it", Codec.LONG);
    }

    @Test
    void allSubscribersGetWhatComesAfterThemOnceAndInOneOrder() {
        topic(home).publish(1_000_000L);
        List<GlobalTopic<Long>> topics = List.of(topic(home), topic(client), topic(client));
        List<Heard> subscribers = topics.stream().map(Heard::new).toList();
        Threads.runAll(
                Thread.ofPlatform(),
                3,
                each -> LongStream.range(0, 1000).forEach(n -> topics.get(each).publish(3 * n + each)));

        List<Long> order = subscribers.getFirst().first(3000);
        subscribers.forEach(subscriber -> assertEquals(order, subscriber.first(3000)));
        for (long each : List.of(0L, 1L, 2L)) {
            assertEquals(
                    LongStream.range(0, 1000).map(n -> 3 * n + each).boxed().toList(),
                    order.stream().filter(message -> message % 3 == each).toList());
        }
    }

    @Test
    void aSlowSubscriberHoldsNobodyUpAndIsToldOfItsGap() {
        var topic = GlobalTopic.open(client, "it", Codec.LONG, 3 * COST);
        CompletableFuture<Void> mayGoOn = new CompletableFuture<>();
        Heard slow = new Heard(topic, _ -> mayGoOn.join());
        Heard quick = new Heard(topic);
        for (int count = 1; count <= 200; count++) {
            topic.publish((long) count);
            assertEquals(count, quick.first(count).getLast());
            assertEquals(List.of(1L), slow.first(1));
        }
        mayGoOn.complete(null);
        assertEquals(List.of(1L, -196L, 198L, 199L, 200L), slow.first(5));
    }

    @Test
    void aListenerThatThrowsOrCannotDecodeGetsTheNextMessage() {
        Codec<Long> picky = Codec.of(Codec.LONG.id(), Long.class, Codec.LONG::encode, bytes -> {
            long value = Codec.LONG.decode(bytes);
            return value / (value == 2 ? 0 : 1);
        });
        Heard heard = new Heard(GlobalTopic.open(client, "it", picky), _ -> {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("on purpose");
        });
        Stream.of(1L, 2L, 3L).forEach(topic(home)::publish);
        assertEquals(List.of(1L, -1L, 3L), heard.first(3));
    }

    @Test
    void aSubscriberResumesAfterARestart() {
        Heard heard = new Heard(topic(client));
        topic(client).publish(1L);
        kill(home);
        Pgas restarted = service.rank(0, config -> config.heapLimit(HEAP_LIMIT));
        topic(restarted).publish(2L);
        assertEquals(List.of(1L, 2L), heard.first(2));
    }

    @Test
    void aSubscriptionEndsWithItsCloseItsTopicOrItsProcess() {
        Heard closed = new Heard(topic(client));
        Heard open = new Heard(topic(client));
        closed.subscription.close();
        closed.subscription.ended().join();
        topic(home).publish(1L);
        assertEquals(List.of(1L), open.first(1));
        assertEquals(List.of(), closed.first(0));
        assertFalse(open.subscription.ended().isDone());

        topic(home).destroy();
        assertInstanceOf(IllegalStateException.class, open.failure());
        assertEquals(List.of(), Inventory.of((Cluster) client, 0).parts());

        Heard last = new Heard(topic(client));
        client.close();
        assertInstanceOf(IllegalStateException.class, last.failure());
    }

    @Test
    void onAFullHeapItRetainsLessAndAMessageThatCannotFitCostsNoOther() {
        var topic = GlobalTopic.open(client, "it", Codec.BYTES, 64 << 20);
        for (int count = 0; count < 40; count++) {
            topic.publish(new byte[1 << 20]);
        }
        topic.destroy();

        var small = GlobalTopic.open(client, "small", Codec.BYTES);
        GlobalTopic.open(client, "large", Codec.BYTES).publish(new byte[12 << 20]);
        CompletableFuture<Void> mayGoOn = new CompletableFuture<>();
        ConcurrentLinkedQueue<Integer> lengths = new ConcurrentLinkedQueue<>();
        small.subscribe(message -> {
            lengths.add(message.length);
            mayGoOn.join();
        });
        Stream.of(0, 100_000, 100_001, 100_002).forEach(length -> small.publish(new byte[length]));
        assertThrows(OutOfGlobalMemoryException.class, () -> small.publish(new byte[14 << 20]));
        mayGoOn.complete(null);
        Await.until(() -> List.copyOf(lengths).equals(List.of(0, 100_000, 100_001, 100_002)), lengths::toString);
    }

    @Test
    void anotherRetentionIsRefused() {
        GlobalTopic.open(home, "it", Codec.LONG, 1000);
        topic(client).publish(1L);
        String refusal = assertThrows(
                        IllegalArgumentException.class, () -> GlobalTopic.open(client, "it", Codec.LONG, 2000))
                .getMessage();
        assertTrue(refusal.contains("retain 1000 bytes, not 2000"), refusal);
        assertThrows(IllegalArgumentException.class, () -> GlobalTopic.open(client, "other", Codec.LONG, 0));
    }
}
