package io.pgas.internal.rma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Reduction;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class IndexedTransferTest {
    private static final int RANKS = 3;
    private static final int LOST = 1;

    private final Set<Object> inFlight = new HashSet<>();

    @ParameterizedTest
    @ValueSource(strings = {"sendPiece", "await"})
    void anUpdateThatLosesOneOwnerLeavesNothingToLandLaterOnAnother(String failingStep) {
        IndexedTransfer transfer = new IndexedTransfer(RANKS, RANKS);
        transfer.begin(Updates.of(long.class, Reduction.SUM), RANKS);
        for (int rank = RANKS - 1; rank >= 0; rank--) {
            transfer.prepend(rank, PointerLayout.withRank(0, rank));
        }

        RankUnavailableException failure = assertThrows(
                RankUnavailableException.class,
                () -> transfer.run(
                        pointer -> route(PointerLayout.rank(pointer), failingStep),
                        MemorySegment.ofArray(new long[RANKS])));

        assertEquals(LOST, failure.rank());
        assertEquals(Set.of(), inFlight);
    }

    /** Returns a route whose requests stay in flight until they are awaited. */
    private Route route(int rank, String failingStep) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (rank == LOST && method.getName().equals(failingStep)) {
                throw new RankUnavailableException(rank, Outcome.NOT_APPLIED, "is down");
            }
            return switch (method.getName()) {
                case "heap" -> null;
                case "sendPiece" -> rank != LOST && inFlight.add(arguments[3]);
                case "await" -> {
                    inFlight.remove(arguments[0]);
                    yield ByteBuffer.allocate(0);
                }
                default -> InvocationHandler.invokeDefault(proxy, method, arguments);
            };
        };
        return (Route) Proxy.newProxyInstance(Route.class.getClassLoader(), new Class<?>[] {Route.class}, handler);
    }
}
