package io.pgas.collections.service;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RouteKind;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.internal.names.Catalog;
import io.pgas.collections.internal.sweep.HeapSweep;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Memory;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.runtime.StoredHeapCheck;
import io.pgas.testing.Await;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A cycle or a wild link is found by the check of a stored heap, and makes a walk throw instead of spin. */
class BrokenLinksTest {
    private static final int ITEMS = 40;

    enum Kind {
        MAP(16) {
            @Override
            void add(Pgas pgas, String item) {
                map(pgas).put(item, "");
            }

            @Override
            void walk(Pgas pgas) {
                map(pgas).forEach((_, _) -> {});
            }
        },
        CATALOG(16) {
            @Override
            void add(Pgas pgas, String item) {
                GlobalQueue.open(pgas, item, Codec.STRING);
            }

            @Override
            void walk(Pgas pgas) {
                new Catalog(Pools.of(heap(pgas))).list();
            }
        },
        QUEUE(24) {
            @Override
            void add(Pgas pgas, String item) {
                queue(pgas).add(item);
            }

            @Override
            void walk(Pgas pgas) throws InterruptedException {
                assertFalse(queue(pgas).contains("absent"));
                for (int taken = 0; taken < ITEMS; taken++) {
                    queue(pgas).poll(1, TimeUnit.DAYS);
                }
            }
        },
        LIST(24) {
            @Override
            void add(Pgas pgas, String item) {
                GlobalList.open(pgas, "it", Codec.STRING).add(item);
            }

            @Override
            void walk(Pgas pgas) {
                assertFalse(GlobalList.open(pgas, "it", Codec.STRING).contains("absent"));
            }
        },
        WORK_QUEUE(60) {
            @Override
            void add(Pgas pgas, String item) {
                WorkQueue.open(pgas, "it", Codec.STRING).submit(item);
            }

            @Override
            void walk(Pgas pgas) {
                for (int taken = 0; taken < ITEMS; taken++) {
                    WorkQueue.open(pgas, "it", Codec.STRING).poll(Duration.ofDays(1));
                }
            }
        };

        /** Where in a node its item lies. The link comes first. */
        private final int itemOffset;

        Kind(int itemOffset) {
            this.itemOffset = itemOffset;
        }

        abstract void add(Pgas pgas, String item);

        abstract void walk(Pgas pgas) throws InterruptedException;
    }

    enum Break {
        /** The link becomes the one that leads to its own node. */
        LOOP,
        CYCLE,
        /** A removed node leads to itself, so that unlinking it changes nothing. */
        REMOVED_LOOP,
        INTO_A_HOLE,
        FAR_AWAY
    }

    static Stream<Arguments> cases() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(Break.values()).map(broken -> Arguments.of(kind, broken)));
    }

    @ParameterizedTest
    @MethodSource("cases")
    void itIsNamedAsDamage(Kind kind, Break broken) throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            List<Long> nodes = fill(service, pgas, kind);
            assertEquals(List.of(), StoredHeapCheck.problems(service.heapFile(0)));
            breakLinks(heap(pgas).memory(), kind, nodes, broken);

            assertFalse(StoredHeapCheck.problems(service.heapFile(0)).isEmpty());
            assertDamage(() -> kind.walk(pgas));
        }
    }

    @Test
    void aTakerDoesNotSpinOnElementsThatAreCountedAndCutOff() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            heap(pgas).memory().putLongVolatile(fill(service, pgas, Kind.QUEUE).get(5), 0);
            assertFalse(StoredHeapCheck.problems(service.heapFile(0)).isEmpty());
            assertDamage(() -> Kind.QUEUE.walk(pgas));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"QUEUE", "LIST", "WORK_QUEUE"})
    void anAppendDoesNotChaseATailThatGoesRound(Kind kind) throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            List<Long> nodes = fill(service, pgas, kind);
            Memory memory = heap(pgas).memory();
            memory.putLongVolatile(nodes.getLast(), memory.getLongVolatile(nodes.get(5)));
            assertFalse(StoredHeapCheck.problems(service.heapFile(0)).isEmpty());
            assertDamage(() -> kind.add(pgas, "more"));
            assertDamage(() -> {
                if (kind == Kind.LIST) {
                    kind.walk(pgas);
                }
                HeapSweep.run(heap(pgas), Await.PATIENCE);
            });
        }
    }

    @Test
    void aListThatLeadsIntoALostHeapSaysSo() throws IOException {
        try (InProcessService service = new InProcessService(1, RouteKind.MAPPED)) {
            Pgas pgas = service.rank(0);
            // The generation of a pointer that was never given out.
            heap(pgas).memory().getAndAddLong(fill(service, pgas, Kind.LIST).get(5), 2);
            assertTrue(assertDamage(() -> Kind.LIST.walk(pgas)).contains("loss of a heap"));
        }
    }

    private static void breakLinks(Memory memory, Kind kind, List<Long> nodes, Break broken) {
        // In a map a bucket may lie between two nodes, and then the link says so.
        int first = 5;
        while ((kind == Kind.MAP || kind == Kind.CATALOG) && (memory.getLongVolatile(nodes.get(first)) & 2) != 0) {
            first++;
        }
        long toSecond = memory.getLongVolatile(nodes.get(first));
        long second = nodes.get(first + 1);
        switch (broken) {
            case LOOP -> memory.putLongVolatile(second, toSecond);
            case CYCLE -> memory.putLongVolatile(nodes.get(first + 3), toSecond);
            case REMOVED_LOOP -> memory.putLongVolatile(second, toSecond | 1);
            case INTO_A_HOLE -> memory.putLongVolatile(nodes.get(first), toSecond ^ 1L << 36);
            case FAR_AWAY -> memory.putLongVolatile(nodes.get(first), toSecond | 0x7FF0_0018_0000_0000L);
        }
    }

    /** Returns the addresses of the nodes, in the order of their links. */
    private static List<Long> fill(InProcessService service, Pgas pgas, Kind kind) throws IOException {
        List<String> items = new ArrayList<>();
        for (int number = 0; number < ITEMS; number++) {
            items.add("item-%03d".formatted(number));
            kind.add(pgas, items.getLast());
        }
        if (kind == Kind.MAP) {
            items = List.copyOf(map(pgas).keySet());
        } else if (kind == Kind.CATALOG) {
            items = new Catalog(Pools.of(heap(pgas)))
                    .list().stream().map(part -> part.descriptor().name()).toList();
        }
        HeapImage image = HeapImage.of(service.heapFile(0));
        return items.stream().map(item -> find(image, item) - kind.itemOffset).toList();
    }

    private static long find(HeapImage image, String item) {
        byte[] sought = Codec.STRING.encode(item);
        for (Map.Entry<Long, ByteBuffer> page : image.pages().entrySet()) {
            byte[] bytes = page.getValue().array();
            for (int offset = 0; offset + sought.length <= bytes.length; offset++) {
                if (Arrays.equals(bytes, offset, offset + sought.length, sought, 0, sought.length)) {
                    return page.getKey() + offset;
                }
            }
        }
        throw new AssertionError(item + " is nowhere");
    }

    private static String assertDamage(Executable walk) {
        String message = assertTimeoutPreemptively(Await.PATIENCE, () -> assertThrows(PgasException.class, walk))
                .getMessage();
        assertTrue(message.contains("a heap is damaged"), message);
        return message;
    }

    private static Heap heap(Pgas pgas) {
        return ((Cluster) pgas).route(0).heap();
    }

    private static GlobalMap<String, String> map(Pgas pgas) {
        return GlobalMap.open(pgas, "it", Codec.STRING, Codec.STRING);
    }

    private static GlobalQueue<String> queue(Pgas pgas) {
        return GlobalQueue.open(pgas, "it", Codec.STRING);
    }
}
