package io.pgas.stress.contract;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.RouteKind;
import io.pgas.testing.Access;
import io.pgas.testing.Threads;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Phaser;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.ToIntBiFunction;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every word operation, from one thread and from many. */
@Tag("processes")
class WordContractTest extends RouteContract {
    private static final long[] LONGS = {0, 1, -1, Long.MAX_VALUE, Long.MIN_VALUE, 0x0123456789ABCDEFL, 1L << 32};
    private static final int[] INTS = {0, 1, -1, Integer.MAX_VALUE, Integer.MIN_VALUE, 0x12345678};

    @Test
    void eachLongOperationReturnsThePreviousValueAndChangesOnlyItsWord() {
        checkLong(memory::getAndSetLong, (_, operand) -> operand);
        checkLong(memory::getAndAddLong, Long::sum);
        checkLong(memory::getAndBitwiseAndLong, (previous, operand) -> previous & operand);
        checkLong(memory::getAndBitwiseOrLong, (previous, operand) -> previous | operand);
        checkLong(memory::getAndBitwiseXorLong, (previous, operand) -> previous ^ operand);
        checkLong(
                (word, expected) -> memory.compareAndExchangeLong(word, expected, 7),
                (previous, expected) -> previous == expected ? 7 : previous);
    }

    @Test
    void eachIntOperationReturnsThePreviousValueAndChangesOnlyItsWord() {
        checkInt(memory::getAndSetInt, (_, operand) -> operand);
        checkInt(memory::getAndAddInt, Integer::sum);
        checkInt(memory::getAndBitwiseAndInt, (previous, operand) -> previous & operand);
        checkInt(memory::getAndBitwiseOrInt, (previous, operand) -> previous | operand);
        checkInt(memory::getAndBitwiseXorInt, (previous, operand) -> previous ^ operand);
        checkInt(
                (word, expected) -> memory.compareAndExchangeInt(word, expected, 7),
                (previous, expected) -> previous == expected ? 7 : previous);
    }

    @Test
    void compareAndSetTellsWhetherItDid() {
        GlobalPtr words = attach(16);
        assertFalse(memory.compareAndSetLong(words, 1L << 32, 1));
        assertTrue(memory.compareAndSetLong(words, 0, -2));
        assertFalse(memory.compareAndSetInt(words.plus(8), 1, 2));
        assertTrue(memory.compareAndSetInt(words.plus(8), 0, -3));
        assertTrue(memory.compareAndSetInt(words.plus(8), -3, 4));
        assertEquals(-2, memory.getLong(words));
        assertEquals(4, memory.getLong(words.plus(8)));
    }

    @Test
    void wordsAreLittleEndianAndAtTheOwnerWhenTheCallReturns() {
        GlobalPtr words = attach(12);
        memory.putLong(words, 0x0807060504030201L);
        memory.putInt(words.plus(8), 0x0C0B0A09);
        assertOwnerSees(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, words);
        assertEquals(0x08070605, memory.getInt(words.plus(4)));
    }

    @Test
    void addsFromManyThreadsEachReturnAValueOfTheirOwn() {
        checkAdds(Thread.ofPlatform(), 40, route == RouteKind.AERON ? 100 : 20_000);
    }

    @Test
    void addsFromThousandsOfVirtualThreadsEachReturnAValueOfTheirOwn() {
        checkAdds(Thread.ofVirtual(), 2000, route == RouteKind.AERON ? 3 : 200);
    }

    /** The negative control. */
    @Test
    void anAddThatIsAReadAndAWriteIsCaught() {
        Phaser bothHaveRead = new Phaser(2);
        assertThrows(
                AssertionError.class,
                () -> checkAdds(Thread.ofPlatform(), 2, 1, counter -> {
                    long previous = memory.getLong(counter);
                    bothHaveRead.arriveAndAwaitAdvance();
                    memory.putLong(counter, previous + 1);
                    return previous;
                }));
    }

    @Test
    void bitwiseOperationsOnOneIntLoseNoThreadsBit() {
        GlobalPtr word = attach(4);
        int rounds = route == RouteKind.AERON ? 200 : 100_000;
        Threads.runAll(Thread.ofPlatform(), 4, thread -> {
            int bit = 1 << thread;
            for (int round = 0; round < rounds; round++) {
                assertEquals(0, memory.getAndBitwiseOrInt(word, bit) & bit);
                assertEquals(bit, memory.getAndBitwiseXorInt(word, bit) & bit);
                assertEquals(0, memory.getAndBitwiseXorInt(word, bit) & bit);
                assertEquals(bit, memory.getAndBitwiseAndInt(word, ~bit) & bit);
            }
        });
        assertEquals(0, memory.getInt(word));
    }

    @Test
    void anInterruptedThreadsCallsCompleteAndItStaysInterrupted() {
        GlobalPtr word = attach(8);
        for (Thread.Builder kind : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
            Threads.runAll(kind, 3, _ -> {
                Thread.currentThread().interrupt();
                Access.ALL.forEach(access -> access.apply(memory, word));
                assertThrows(InvalidPointerException.class, () -> memory.getLong(word.plus(8)));
                memory.flush();
                assertTrue(Thread.interrupted());
            });
        }
    }

    @Test
    void interruptsDuringCallsLoseAndRepeatNothing() throws InterruptedException {
        GlobalPtr counter = attach(8);
        int adds = route == RouteKind.AERON ? 2000 : 200_000;
        Thread adder = Thread.ofPlatform().start(() -> {
            for (int add = 0; add < adds; add++) {
                memory.getAndAddLong(counter, 1);
                Thread.interrupted();
            }
        });
        do {
            adder.interrupt();
        } while (!adder.join(Duration.ofNanos(50_000)));
        assertEquals(adds, memory.getLong(counter));
    }

    private void checkAdds(Thread.Builder kind, int threads, int addsEach) {
        checkAdds(kind, threads, addsEach, counter -> memory.getAndAddLong(counter, 1));
    }

    private void checkAdds(Thread.Builder kind, int threads, int addsEach, ToLongFunction<GlobalPtr> increment) {
        GlobalPtr counter = attach(8);
        long[] returned = new long[threads * addsEach];
        Threads.runAll(kind, threads, thread -> {
            for (int add = 0; add < addsEach; add++) {
                returned[thread * addsEach + add] = increment.applyAsLong(counter);
            }
        });
        Arrays.sort(returned);
        assertArrayEquals(LongStream.range(0, returned.length).toArray(), returned);
    }

    private void checkLong(ToLongBiFunction<GlobalPtr, Long> operation, LongBinaryOperator model) {
        GlobalPtr word = attach(24).plus(8);
        for (long previous : LONGS) {
            for (long operand : LONGS) {
                memory.putLong(word, previous);
                assertEquals(previous, operation.applyAsLong(word, operand));
                assertEquals(model.applyAsLong(previous, operand), memory.getLong(word));
            }
        }
        assertEquals(0, memory.getLong(word.plus(-8)) | memory.getLong(word.plus(8)));
    }

    private void checkInt(ToIntBiFunction<GlobalPtr, Integer> operation, IntBinaryOperator model) {
        for (int offset : new int[] {4, 8}) {
            GlobalPtr word = attach(16).plus(offset);
            for (int previous : INTS) {
                for (int operand : INTS) {
                    memory.putInt(word, previous);
                    assertEquals(previous, operation.applyAsInt(word, operand));
                    assertEquals(model.applyAsInt(previous, operand), memory.getInt(word));
                    assertEquals(0, memory.getInt(word.plus(-4)) | memory.getInt(word.plus(4)));
                }
            }
        }
    }
}
