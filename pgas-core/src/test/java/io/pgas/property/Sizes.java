package io.pgas.property;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Sizes of every order of magnitude, half of them within one of a power of two, where size classes meet. */
public final class Sizes {
    private Sizes() {}

    /** Returns sizes from zero to one more than two to the power of {@code bits}. */
    public static Arbitrary<Long> upToBits(int bits) {
        return Combinators.combine(Arbitraries.integers().between(0, bits), Arbitraries.longs(), Arbitraries.of(0, 1))
                .as((shift, noise, near) ->
                        near == 1 ? (1L << shift) + Math.floorMod(noise, 3) - 1 : Math.floorMod(noise, 1L << shift));
    }
}
