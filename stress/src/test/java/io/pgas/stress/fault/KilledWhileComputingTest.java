package io.pgas.stress.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.ArrayShape;
import io.pgas.GlobalLongArray;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RemoteFunctionException;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Span;
import io.pgas.collections.Codec;
import io.pgas.collections.RemoteFunction;
import io.pgas.collections.RemoteFunctions;
import io.pgas.testing.Await;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A rank is killed inside a handler and a view, while the others wait for it in every way that arrays and functions offer. */
@Tag("processes")
@Tag("slow")
class KilledWhileComputingTest {
    private static final int VICTIM = 1;
    private static final int VIEWED_BYTES = 32 << 20;

    @ParameterizedTest
    @MethodSource("io.pgas.testing.Layout#all")
    void theOthersThrowNamingItAndItsViewIsReleased(Layout layout) {
        try (Ranks ranks = new Ranks(4, layout).env("PGAS_TIMEOUT", "1h")) {
            ranks.program(KilledWhileComputingTest.class).startAll();
            ranks.awaitLineFromAll("ready");
            ranks.rank(VICTIM).kill();
            // Nobody closes before all have thrown, since that would end a wait too.
            List.of(0, 2, 3).forEach(rank -> ranks.rank(rank).awaitLine("checked"));
            ranks.sendToAll("close");
            ranks.awaitSuccess(0, 2, 3);
        }
    }

    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            GlobalLongArray array =
                    GlobalLongArray.create(pgas, ArrayShape.of(4).withHalo(1));
            Segment viewed = pgas.attach(pgas.rank() == 0 ? VIEWED_BYTES : 0);
            GlobalPtr pointer = pgas.broadcast(0, viewed.pointer());
            if (pgas.rank() == VICTIM && pgas.routeKind(0) == RouteKind.MAPPED) {
                var _ = pgas.memory().view(pointer);
            }
            RemoteFunctions functions = RemoteFunctions.create(pgas);
            RemoteFunction<Long, Void> hang = functions.register("hang", Codec.LONG, _ -> {
                IO.println("ready");
                sleepForever();
            });
            RemoteFunction<Long, Void> relay = functions.register(
                    "relay", Codec.LONG, number -> hang.call(VICTIM, number).join());
            RemoteFunction<Long, Long> echo = functions.register("echo", Codec.LONG, Codec.LONG, number -> number);
            functions.start();
            if (pgas.rank() == VICTIM) {
                sleepForever();
            }
            long reserved = pgas.metrics().getHeapReservedBytes();
            viewed.close();
            if (pgas.rank() == 0 && pgas.routeKind(VICTIM) == RouteKind.MAPPED) {
                assertTrue(pgas.metrics().getHeapReservedBytes() > reserved - VIEWED_BYTES / 2);
            }
            int survivor = pgas.rank() == 0 ? 3 : 0;
            CompletableFuture<Void> direct = hang.call(VICTIM, 0L);
            CompletableFuture<Void> relayed = relay.call(survivor, 0L);
            List<CompletableFuture<Void>> waits = List.of(
                    // Rank 3 is no neighbour of the victim, and its first exchange needs only rank 2's start.
                    repeatUntilNamed(array::exchangeHalo),
                    repeatUntilNamed(() -> hang.send(VICTIM, 0L)),
                    repeatUntilNamed(functions::quiesce));
            IO.println("ready");

            waits.forEach(Threads::finish);
            assertNamesTheVictim(() -> Threads.finish(direct));
            Throwable failure =
                    assertThrows(CompletionException.class, relayed::join).getCause();
            assertInstanceOf(RemoteFunctionException.class, failure);
            assertTrue(failure.getMessage().contains("RankUnavailableException: rank " + VICTIM), failure.getMessage());
            assertNamesTheVictim(() -> array.gather(new long[] {0, 1, 2, 3}, Span.of(new long[4])));
            assertEquals(7, echo.call(survivor, 7L).join());
            Await.until(
                    () -> pgas.rank() != 0 || pgas.metrics().getHeapReservedBytes() < reserved - VIEWED_BYTES / 2,
                    () -> "the memory under the dead rank's view goes back");
            IO.println("checked");
            IO.readln();
            assertNamesTheVictim(functions::close);
            assertNamesTheVictim(array::close);
            try {
                pgas.memory().flush();
            } catch (RankUnavailableException expected) {
                assertEquals(VICTIM, expected.rank());
            }
        }
    }

    private static CompletableFuture<Void> repeatUntilNamed(Runnable call) {
        return Threads.start(() -> assertNamesTheVictim(() -> {
            while (true) {
                call.run();
            }
        }));
    }

    private static void assertNamesTheVictim(Executable call) {
        assertEquals(VICTIM, assertThrows(RankUnavailableException.class, call).rank());
    }

    private static void sleepForever() {
        while (true) {
            LockSupport.park();
        }
    }
}
