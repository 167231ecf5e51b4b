package io.pgas.collections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.testing.MustFail;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.PerProperty;

@PropertyDefaults(tries = 2000)
class CodecPropertyTest {
    record Line(String item, Double price, DayOfWeek day) {}

    record Order(String customer, long number, Line first, List<Line> rest, List<List<String>> notes) {}

    record Pair<T>(Codec<T> codec, T one, T other) {
        /** Collections compare bytes, so those must be equal exactly when the values are. */
        void check() {
            byte[] bytes = codec.encode(one);
            T decoded = codec.decode(bytes.clone());
            assertEquals(one, decoded);
            assertArrayEquals(bytes, codec.encode(decoded));
            assertEquals(one.equals(other), Arrays.equals(bytes, codec.encode(other)));
        }

        void checkDamaged(List<Byte> damage) {
            byte[] bytes = codec.encode(one);
            bytes = Arrays.copyOf(bytes, Math.max(1, bytes.length + damage.getFirst() % 2));
            for (int index = 1; index + 1 < damage.size(); index += 2) {
                bytes[Math.floorMod(damage.get(index), bytes.length)] = damage.get(index + 1);
            }
            T decoded;
            try {
                decoded = codec.decode(bytes);
            } catch (IllegalArgumentException refused) {
                return;
            }
            new Pair<>(codec, decoded, one).check();
        }
    }

    @Property(seed = "1")
    void valuesComeBackAndHaveTheSameBytesExactlyWhenEqual(@ForAll("pairs") Pair<?> pair) {
        pair.check();
    }

    @Property(seed = "2")
    void damagedBytesAreRefusedOrGiveASoundValue(
            @ForAll("pairs") Pair<?> pair, @ForAll @Size(min = 1, max = 7) List<Byte> damage) {
        pair.checkDamaged(damage);
    }

    @Property(seed = "3", maxDiscardRatio = 50)
    void wellFormedTextIsPlainUtf8(@ForAll("texts") String text) {
        Assume.that(UTF_8.newEncoder().canEncode(text));
        assertArrayEquals(text.getBytes(UTF_8), Codec.STRING.encode(text));
    }

    @Property(seed = "4")
    void bytesComeBack(@ForAll byte[] bytes) {
        assertArrayEquals(bytes, Codec.BYTES.decode(Codec.BYTES.encode(bytes.clone())));
    }

    @Property(seed = "5", shrinking = ShrinkingMode.OFF)
    @PerProperty(MustFail.class)
    void aCodecThatLosesUnpairedSurrogatesIsCaught(@ForAll("texts") String one, @ForAll("texts") String other) {
        Codec<String> lossy =
                Codec.of("lossy", String.class, text -> text.getBytes(UTF_8), raw -> new String(raw, UTF_8));
        new Pair<>(lossy, one, other).check();
    }

    @Provide
    Arbitrary<Pair<?>> pairs() {
        Arbitrary<BigInteger> integers =
                Arbitraries.bigIntegers().between(BigInteger.TWO.pow(130).negate(), BigInteger.TWO.pow(130));
        return Arbitraries.oneOf(List.of(
                pairsOf(Codec.STRING, texts()),
                pairsOf(Codec.LONG, Arbitraries.longs()),
                pairsOf(Codec.INTEGER, Arbitraries.integers()),
                pairsOf(Codec.SHORT, Arbitraries.shorts()),
                pairsOf(Codec.BOOLEAN, Arbitraries.of(true, false)),
                pairsOf(Codec.DOUBLE, doubles()),
                pairsOf(Codec.FLOAT, Arbitraries.integers().map(Float::intBitsToFloat)),
                pairsOf(Codec.BIG_INTEGER, integers),
                pairsOf(
                        Codec.BIG_DECIMAL,
                        Combinators.combine(integers, Arbitraries.integers()).as(BigDecimal::new)),
                pairsOf(
                        Codec.UUID,
                        Combinators.combine(Arbitraries.longs(), Arbitraries.longs())
                                .as(UUID::new)),
                pairsOf(Codec.ofEnum(DayOfWeek.class), Arbitraries.of(DayOfWeek.class)),
                pairsOf(Codec.ofRecord(Line.class), lines()),
                pairsOf(Codec.ofRecord(Order.class), orders())));
    }

    /** Mixes every length of UTF-8 sequence with both halves of surrogate pairs, paired or not. */
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.oneOf(
                        Arbitraries.of(0, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xd800, 0xdbff, 0xdc00, 0xdfff, 0xfffd),
                        Arbitraries.integers().between(0, Character.MAX_CODE_POINT))
                .list()
                .ofMaxSize(70)
                .map(points -> points.stream().map(Character::toString).collect(Collectors.joining()));
    }

    private Arbitrary<Order> orders() {
        return Combinators.combine(
                        texts().injectNull(0.2),
                        Arbitraries.longs(),
                        lines().injectNull(0.2),
                        lines().list().ofMaxSize(4).injectNull(0.2),
                        texts().list().ofMaxSize(2).list().ofMaxSize(3))
                .as(Order::new);
    }

    private Arbitrary<Line> lines() {
        return Combinators.combine(
                        texts().injectNull(0.2),
                        doubles().injectNull(0.2),
                        Arbitraries.of(DayOfWeek.class).injectNull(0.2))
                .as(Line::new);
    }

    /** Small negative bit patterns are NaNs of many kinds. */
    private static Arbitrary<Double> doubles() {
        return Arbitraries.longs().map(Double::longBitsToDouble);
    }

    private static <T> Arbitrary<Pair<?>> pairsOf(Codec<T> codec, Arbitrary<T> values) {
        return Combinators.combine(values, values).as((one, other) -> new Pair<>(codec, one, other));
    }
}
