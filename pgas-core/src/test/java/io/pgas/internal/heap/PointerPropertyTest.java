package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.property.Sizes;
import io.pgas.testing.MustFail;
import java.math.BigInteger;
import java.util.function.LongBinaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.PerProperty;

@PropertyDefaults(tries = 2000)
class PointerPropertyTest {
    record Place(int rank, int width, int generation, long slot, long offset) {
        long bits() {
            return PointerLayout.encode(rank, width, generation, slot) + offset;
        }

        static Place of(long bits) {
            return new Place(
                    PointerLayout.rank(bits),
                    PointerLayout.width(bits),
                    PointerLayout.generation(bits),
                    PointerLayout.slot(bits),
                    PointerLayout.offset(bits));
        }
    }

    @Property(seed = "1")
    void everyFieldComesBackAndNoSegmentIsNull(@ForAll("places") Place place) {
        assertEquals(place, Place.of(place.bits()));
        assertTrue(PointerLayout.namesSegment(place.bits()));
        assertFalse(new GlobalPtr(place.bits()).unmarked().isNull());
    }

    @Property(seed = "2")
    void theEndOfEverySegmentCanBePointedAt(@ForAll("sizes") long bytes) {
        int width = PointerLayout.widthFor(bytes);
        long end = PointerLayout.plus(PointerLayout.encode(1, width, 1, PointerLayout.slotCount(width) - 1), bytes);
        assertEquals(new Place(1, width, 1, PointerLayout.slotCount(width) - 1, bytes), Place.of(end));
    }

    @Property(seed = "3")
    void arithmeticStaysInItsSegmentOrGivesPoison(@ForAll("places") Place place, @ForAll("steps") long step) {
        checkPlus(place, step, (bits, bytes) -> new GlobalPtr(bits).plus(bytes).bits());
    }

    @Property(seed = "3", shrinking = ShrinkingMode.OFF)
    @PerProperty(MustFail.class)
    void plainAdditionIsCaught(@ForAll("places") Place place, @ForAll("steps") long step) {
        checkPlus(place, step, Long::sum);
    }

    @Property(seed = "4")
    void nothingLeadsBackFromPoisonOrNull(@ForAll("places") Place place, @ForAll("steps") long step) {
        GlobalPtr poison = new GlobalPtr(place.bits()).plus(-place.offset() - 1);
        assertFalse(PointerLayout.namesSegment(poison.plus(step).bits()));
        assertFalse(PointerLayout.namesSegment(GlobalPtr.NULL.plus(step).bits()));
        assertFalse(poison.plus(step).unmarked().isNull());
    }

    @Property(seed = "5")
    void aMarkChangesOnlyTheLowBits(@ForAll long bits, @ForAll @IntRange(max = 7) int mark) {
        GlobalPtr marked = new GlobalPtr(bits).withMark(mark);
        assertEquals(mark, marked.mark());
        assertEquals(bits >>> 3 << 3, marked.unmarked().bits());
        assertTrue(marked.toString().startsWith("GlobalPtr["));
    }

    @Provide
    Arbitrary<Place> places() {
        return Combinators.combine(
                        Arbitraries.integers().between(0, PointerLayout.MAX_RANKS - 1),
                        Arbitraries.integers().between(PointerLayout.MIN_WIDTH, PointerLayout.MAX_WIDTH),
                        Arbitraries.integers().between(0, PointerLayout.GENERATIONS - 1),
                        Arbitraries.longs(),
                        Arbitraries.longs())
                .as((rank, width, generation, slot, offset) -> new Place(
                        rank,
                        width,
                        generation,
                        Math.floorMod(slot, PointerLayout.slotCount(width)),
                        Math.floorMod(offset, 1L << width)));
    }

    @Provide
    Arbitrary<Long> sizes() {
        return Sizes.upToBits(PointerLayout.MAX_WIDTH).map(bytes -> Math.min(bytes, PointerLayout.MAX_SEGMENT_BYTES));
    }

    @Provide
    Arbitrary<Long> steps() {
        return Arbitraries.oneOf(sizes(), sizes().map(bytes -> -bytes), Arbitraries.longs());
    }

    private static void checkPlus(Place place, long step, LongBinaryOperator plus) {
        long moved = plus.applyAsLong(place.bits(), step);
        BigInteger offset = BigInteger.valueOf(place.offset()).add(BigInteger.valueOf(step));
        if (offset.signum() >= 0 && offset.bitLength() <= place.width()) {
            assertEquals(
                    new Place(place.rank(), place.width(), place.generation(), place.slot(), offset.longValue()),
                    Place.of(moved));
        } else {
            assertFalse(PointerLayout.namesSegment(moved));
            assertEquals(place.rank(), PointerLayout.rank(moved));
        }
    }
}
