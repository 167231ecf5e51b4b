package io.pgas.stress.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.testing.Threads;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Bulk copies of any length, to and from any kind of local memory. */
@Tag("processes")
class CopyContractTest extends RouteContract {
    /** One that fits a single request over the network, and one that does not. */
    private static final int[] SHORT_AND_LONG = {104, 300_000};

    @Test
    void copiesOfAnyLengthAtAnyOffsetChangeExactlyTheirRange() {
        for (int length : new int[] {0, 1, 7, 9, 1375, 1409, 65_535, 65_536, 65_537, 131_072, (1 << 20) + 1}) {
            int offset = length % 11;
            byte[] sent = randomBytes(length);
            byte[] whole = new byte[offset + length + 5];
            System.arraycopy(sent, 0, whole, offset, length);
            GlobalPtr segment = attach(whole.length);

            memory.put(segment.plus(offset), MemorySegment.ofArray(sent));
            assertOwnerSees(whole, segment);
            assertArrayEquals(sent, read(segment.plus(offset), length));
        }
    }

    @Test
    void aCopyOfManyMebibytesArrivesWhole() {
        byte[] sent = randomBytes((24 << 20) + 3);
        GlobalPtr segment = attach(sent.length);
        memory.put(segment, MemorySegment.ofArray(sent));
        assertOwnerSees(sent, segment);
        assertArrayEquals(sent, read(segment, sent.length));
        detach(segment);
    }

    @Test
    void anEmptyCopyMayStartAtTheEndButStillNeedsAValidPointer() {
        GlobalPtr segment = attach(8);
        memory.put(segment.plus(8), MemorySegment.NULL);
        memory.get(segment.plus(8), MemorySegment.NULL);
        assertThrows(InvalidPointerException.class, () -> memory.put(segment.plus(9), MemorySegment.NULL));
        detach(segment);
        assertThrows(InvalidPointerException.class, () -> memory.get(segment, MemorySegment.NULL));
    }

    @Test
    void theLocalSideMayBeAnyKindOfSegment() {
        for (int length : SHORT_AND_LONG) {
            GlobalPtr segment = attach(length);
            try (Arena confined = Arena.ofConfined();
                    Arena shared = Arena.ofShared()) {
                for (MemorySegment local : List.of(
                        confined.allocate(length),
                        shared.allocate(length + 3L).asSlice(3),
                        MemorySegment.ofArray(new long[length / 8]),
                        MemorySegment.ofArray(new byte[length + 9]).asSlice(5, length),
                        MemorySegment.ofBuffer(ByteBuffer.allocateDirect(length)))) {
                    byte[] sent = randomBytes(length);
                    memory.put(
                            segment, local.copyFrom(MemorySegment.ofArray(sent)).asReadOnly());
                    assertOwnerSees(sent, segment);
                    memory.get(segment, local.fill((byte) 0));
                    assertArrayEquals(sent, local.toArray(JAVA_BYTE));
                }
            }
        }
    }

    @Test
    void aCopyThatWouldEndPastTheSegmentChangesNothingOnEitherSide() {
        for (int length : SHORT_AND_LONG) {
            GlobalPtr segment = attach(length);
            byte[] local = randomBytes(length);
            byte[] before = local.clone();
            assertThrows(
                    InvalidPointerException.class, () -> memory.put(segment.plus(1), MemorySegment.ofArray(local)));
            assertThrows(
                    InvalidPointerException.class, () -> memory.get(segment.plus(1), MemorySegment.ofArray(local)));
            assertOwnerSees(new byte[length], segment);
            assertArrayEquals(before, local);
        }
    }

    @Test
    void localMemoryThatCannotBeUsedThrowsAsItWouldInALocalCopy() {
        for (int length : SHORT_AND_LONG) {
            GlobalPtr segment = attach(length);
            MemorySegment confined;
            try (Arena arena = Arena.ofConfined()) {
                confined = arena.allocate(length).fill((byte) 1);
                assertThrows(IllegalArgumentException.class, () -> memory.get(segment, confined.asReadOnly()));
                Threads.finish(Threads.start(() -> {
                    assertThrows(WrongThreadException.class, () -> memory.put(segment, confined));
                    assertThrows(WrongThreadException.class, () -> memory.get(segment, confined));
                }));
            }
            assertThrows(IllegalStateException.class, () -> memory.put(segment, confined));
            assertThrows(IllegalStateException.class, () -> memory.get(segment, confined));
            assertOwnerSees(new byte[length], segment);
        }
    }

    @Test
    void aSourceThatIsClosedDuringAPutFailsThatPutAlone() {
        int length = 2 << 20;
        GlobalPtr segment = attach(length);
        GlobalPtr counter = attach(Long.BYTES);
        long added = 0;
        for (int round = 0; round < 8; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment source = arena.allocate(length);
            CompletableFuture<Void> putting = Threads.start(() -> assertThrows(IllegalStateException.class, () -> {
                while (true) {
                    memory.put(segment, source);
                }
            }));
            for (int add = 0; add <= round; add++) {
                assertEquals(added++, memory.getAndAddLong(counter, 1));
            }
            arena.close();
            Threads.finish(putting);
        }
        byte[] sent = randomBytes(length);
        memory.put(segment, MemorySegment.ofArray(sent));
        assertOwnerSees(sent, segment);
        detach(segment);
    }

    @Test
    void copiesAndWordsOfOneThreadApplyInOrder() {
        long[] values = new long[20_000];
        GlobalPtr segment = attach(values.length * 8L);
        GlobalPtr last = segment.plus(values.length * 8L - 8);
        for (int round = 1; round <= 20; round++) {
            values[values.length - 1] = round;
            memory.put(segment, MemorySegment.ofArray(values));
            assertEquals(round, memory.getAndAddLong(last, 100));
            memory.get(segment, MemorySegment.ofArray(values));
            assertEquals(round + 100, values[values.length - 1]);
        }
    }

    @Test
    void interruptedAndVirtualThreadsCopyAtOnceWithoutMixingTheirBytes() {
        int threads = 24;
        int length = 150_001;
        GlobalPtr segment = attach((long) threads * length);
        for (Thread.Builder kind : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            Threads.runAll(kind, threads, thread -> {
                GlobalPtr part = segment.plus((long) thread * length);
                byte[] sent = randomBytes(length);
                Thread.currentThread().interrupt();
                memory.put(part, MemorySegment.ofArray(sent));
                assertArrayEquals(sent, read(part, length));
                assertTrue(Thread.interrupted());
            });
        }
    }

    private static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom().nextBytes(bytes);
        return bytes;
    }
}
