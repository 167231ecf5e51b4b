package io.pgas.collections.service;

import static io.pgas.collections.service.InProcessService.kill;
import static io.pgas.collections.service.InProcessService.onceBack;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.internal.names.Inventory;
import io.pgas.collections.internal.sweep.ClusterSweep;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Await;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"MAPPED", "AERON"})
class CounterTest {
    @AutoClose
    private final InProcessService service;

    private final Pgas home;
    private final Pgas client;
    private final GlobalCounter counter;

    CounterTest(RouteKind route) {
        service = new InProcessService(1, route);
        home = service.rank(0);
        client = service.client();
        counter = GlobalCounter.open(client, "it");
        assertEquals(route, client.routeKind(0));
    }

    @Test
    void eachMethodDoesWhatAnAtomicLongsDoes() throws ReflectiveOperationException {
        List<Method> methods = Arrays.stream(GlobalCounter.class.getMethods())
                .filter(method -> method.getDeclaringClass() == GlobalCounter.class)
                .filter(method -> !Set.of("open", "name", "destroy").contains(method.getName()))
                .sorted(Comparator.comparing(Method::getName))
                .toList();
        AtomicLong model = new AtomicLong();
        Random random = new Random(1);
        for (int round = 0; round < 1000; round++) {
            Method method = methods.get(random.nextInt(methods.size()));
            Object[] arguments = Arrays.stream(method.getParameterTypes())
                    .map(type -> argument(type, model.get(), random))
                    .toArray();
            Method twin = AtomicLong.class.getMethod(method.getName(), method.getParameterTypes());
            assertEquals(twin.invoke(model, arguments), method.invoke(counter, arguments), method.getName());
        }
        assertEquals(model.get(), GlobalCounter.open(home, "it").get());
    }

    @Test
    void anUpdateStartsAgainIfTheValueChangesMeanwhile() {
        GlobalCounter rival = GlobalCounter.open(home, "it");
        assertEquals(10, counter.updateAndGet(value -> {
            rival.compareAndSet(0, 5);
            return 2 * value;
        }));
    }

    @Test
    void itOutlastsASweepAKillAndARestart() {
        counter.set(41);
        ClusterSweep.run((Cluster) client, Await.PATIENCE).forEach(tally -> assertEquals(List.of(), tally.obstacles()));
        kill(home);
        Pgas restarted = service.rank(0);
        assertEquals(42, GlobalCounter.open(restarted, "it").incrementAndGet());
        assertEquals(42, onceBack(counter::get));

        client.close();
        restarted.close();
        assertEquals(42, GlobalCounter.open(service.rank(0), "it").get());
    }

    @Test
    void aDestroyEndsEveryHandleAndFreesTheName() {
        GlobalCounter other = GlobalCounter.open(home, "it");
        other.set(7);
        String refusal = assertThrows(IllegalArgumentException.class, () -> GlobalQueue.open(client, "it", Codec.LONG))
                .getMessage();
        assertTrue(refusal.contains("is a counter, not a queue"), refusal);

        counter.destroy();
        assertEquals(List.of(), Inventory.of((Cluster) client, 0).parts());
        GlobalCounter successor = GlobalCounter.open(client, "it");
        assertThrows(IllegalStateException.class, counter::incrementAndGet);
        assertThrows(IllegalStateException.class, other::get);
        counter.destroy();
        assertFalse(successor.compareAndSet(7, 8));
        assertEquals(0, successor.get());
    }

    private static Object argument(Class<?> type, long current, Random random) {
        if (type == LongUnaryOperator.class) {
            return (LongUnaryOperator) value -> 3 * value + 1;
        }
        if (type == LongBinaryOperator.class) {
            return (LongBinaryOperator) (value, operand) -> value - 2 * operand;
        }
        return random.nextBoolean() ? current : random.nextLong();
    }
}
