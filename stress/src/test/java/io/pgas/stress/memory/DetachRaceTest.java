package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.stress.peer.Party;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Threads;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test attaches a successor that best fit would put where the detached segment was, and checks that it stays zero. */
@Tag("processes")
class DetachRaceTest {
    /** Large enough for a detach to try to reuse the memory at once. */
    private static final int RACED_BYTES = 256 << 10;

    private static final int HELD_BYTES = 8 << 20;

    /** Room for two segments of {@link #HELD_BYTES} and not for three. */
    private static final int HEAP_LIMIT = 20 << 20;

    @ParameterizedTest
    @EnumSource(RouteKind.class)
    void writesThatRaceADetachNeverReachTheSuccessor(RouteKind route) {
        try (LocalCluster cluster = LocalCluster.start(route == RouteKind.OWN ? 1 : 2, route)) {
            Pgas owner = cluster.rank(cluster.size() - 1);
            AtomicReference<GlobalPtr> target = new AtomicReference<>(GlobalPtr.NULL);
            AtomicInteger refusals = new AtomicInteger();
            CompletableFuture<Void> writer =
                    Threads.start(() -> writeToEachTarget(cluster.rank(0).memory(), target, refusals));
            try {
                for (int round = 0; round < 200; round++) {
                    int refusedBefore = refusals.get();
                    Segment raced = owner.attach(RACED_BYTES);
                    target.set(raced.pointer());
                    while (owner.memory().getLong(raced.pointer()) == 0 && !writer.isDone()) {
                        Thread.onSpinWait();
                    }
                    raced.close();
                    try (Segment successor = owner.attach(RACED_BYTES)) {
                        Await.until(
                                () -> refusals.get() > refusedBefore || writer.isDone(), () -> "a write is refused");
                        assertZero(owner, successor);
                    }
                }
            } finally {
                target.set(null);
                Threads.finish(writer);
            }
        }
    }

    @Test
    void aStoppedWriterKeepsItsMemoryFromReuseUntilItHasResumed() {
        try (Party party = Party.withHeapLimit(RouteKind.MAPPED, HEAP_LIMIT)) {
            Pgas owner = party.pgas();
            stopInTheMiddleOfACopy(party).close();
            Segment successor = owner.attach(HELD_BYTES);
            assertThrows(OutOfGlobalMemoryException.class, () -> owner.attach(HELD_BYTES));

            party.peer().process().resume();
            String ending = party.peer().answer();
            assertTrue(ending.contains("InvalidPointerException") && ending.contains("stale"), ending);
            assertZero(owner, successor);
            assertZero(owner, owner.attach(HELD_BYTES));
        }
    }

    @Test
    void aKilledWriterHoldsNoMemory() {
        try (Party party = Party.withHeapLimit(RouteKind.MAPPED, HEAP_LIMIT)) {
            Pgas owner = party.pgas();
            stopInTheMiddleOfACopy(party).close();
            Segment successor = owner.attach(HELD_BYTES);
            assertThrows(OutOfGlobalMemoryException.class, () -> owner.attach(HELD_BYTES));

            party.peer().process().kill();
            assertZero(owner, owner.attach(HELD_BYTES));
            assertZero(owner, successor);
        }
    }

    /** Writes to each new target until it is refused, and ends when the target is null. */
    private static void writeToEachTarget(
            GlobalMemory memory, AtomicReference<GlobalPtr> target, AtomicInteger refusals) {
        MemorySegment ones = MemorySegment.ofArray(new byte[RACED_BYTES]).fill((byte) -1);
        GlobalPtr refused = GlobalPtr.NULL;
        for (GlobalPtr pointer = target.get(); pointer != null; pointer = target.get()) {
            try {
                if (!pointer.equals(refused)) {
                    memory.put(pointer, ones);
                    memory.putLong(pointer.plus(RACED_BYTES - 8), -1);
                }
            } catch (InvalidPointerException stale) {
                refused = pointer;
                refusals.incrementAndGet();
            }
        }
    }

    private static Segment stopInTheMiddleOfACopy(Party party) {
        GlobalMemory memory = party.pgas().memory();
        Segment segment = party.pgas().attach(HELD_BYTES);
        GlobalPtr first = segment.pointer();
        GlobalPtr last = first.plus(HELD_BYTES - 8);
        Child writer = party.peer().process();
        party.peer().tell("overwrite", first.bits(), HELD_BYTES);
        Await.until(() -> memory.getLong(last) != 0, writer::transcript);
        writer.pause();
        while (memory.getLong(first) == memory.getLong(last)) {
            writer.resume();
            writer.pause();
        }
        return segment;
    }

    private static void assertZero(Pgas owner, Segment segment) {
        byte[] bytes = new byte[(int) segment.byteSize()];
        owner.memory().get(segment.pointer(), MemorySegment.ofArray(bytes));
        assertEquals(-1, Arrays.mismatch(new byte[bytes.length], bytes), "the first byte that is not zero");
    }
}
