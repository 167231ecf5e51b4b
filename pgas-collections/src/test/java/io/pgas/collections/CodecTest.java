package io.pgas.collections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.collections.internal.codec.Encodings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class CodecTest {
    private static final Codec<LocalDate> DATE = Codec.of(
            "epoch-day",
            LocalDate.class,
            date -> Codec.LONG.encode(date.toEpochDay()),
            bytes -> LocalDate.ofEpochDay(Codec.LONG.decode(bytes)));

    private enum Side {
        SELL,
        BUY {}
    }

    private record Point(int across, Integer down) {}

    private record Order(String name, Side side, List<List<Point>> paths, char grade, byte flags, LocalDate due) {}

    private record Bill(Number due) {}

    private record Pair(String left, String right) {}

    private record Chain(List<Chain> rest) {}

    private record Box<T>(T content) {}

    private record Wide(Order first, Order second, Order third) {}

    private static final class Reordered {
        enum Side {
            BUY,
            SELL
        }

        record Point(Integer down, int across) {}
    }

    private static final class Changed {
        enum Side {
            BUY,
            SELL,
            HOLD
        }

        record Point(int across, int down) {}

        record Wide(Order first, Order second, Order last) {}
    }

    @Test
    void aSurrogateThatIsCutShortIsReplacedAndSwallowsNothing() {
        assertEquals("\ufffd\uda00", Codec.STRING.decode(HexFormat.of().parseHex("edb7eda880")));
        assertEquals("\ufffdk", Codec.STRING.decode(HexFormat.of().parseHex("edb76b")));
    }

    @Test
    void storedEncodingsAndIdsNeverChange() {
        assertStored(Codec.STRING, "string", "aé\uD83D\uDE00\uD800", "61c3a9f09f9880eda080");
        assertStored(Codec.LONG, "long", -2L, "feffffffffffffff");
        assertStored(Codec.INTEGER, "int", -2, "feffffff");
        assertStored(Codec.SHORT, "short", (short) -2, "feff");
        assertStored(Codec.DOUBLE, "double", -0.0, "0000000000000080");
        assertStored(Codec.FLOAT, "float", -1f, "000080bf");
        assertStored(Codec.BOOLEAN, "boolean", true, "01");
        assertStored(Codec.BIG_INTEGER, "big-integer", BigInteger.valueOf(128), "0080");
        assertStored(Codec.BIG_DECIMAL, "big-decimal", new BigDecimal("-1.00"), "000000029c");
        assertStored(Codec.UUID, "uuid", new UUID(1, 2), "00000000000000010000000000000002");
        assertStored(Codec.ofEnum(Side.class), "enum Side(BUY, SELL)", Side.BUY, "425559");
        assertStored(
                Codec.ofRecord(Point.class),
                "record Point(across: int!, down: int)",
                new Point(7, null),
                "050700000000");
        assertEquals("bytes", Codec.BYTES.id());
    }

    @Test
    void everyStringSurvivesSoNoTwoCollide() {
        char[] alphabet = {'?', 0, 0xE9, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFD};
        var random = new Random(1);
        for (int round = 0; round < 50_000; round++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(6), 0, alphabet.length).forEach(index -> text.append(alphabet[index]));
            byte[] bytes = Codec.STRING.encode(text.toString());
            assertEquals(text.toString(), Codec.STRING.decode(bytes));
            if (UTF_8.newEncoder().canEncode(text)) {
                assertArrayEquals(text.toString().getBytes(UTF_8), bytes);
            }
        }
    }

    @Test
    void equalValuesHaveEqualBytes() {
        assertArrayEquals(
                Codec.DOUBLE.encode(Double.NaN), Codec.DOUBLE.encode(Double.longBitsToDouble(0x7FF8000000000123L)));
        assertArrayEquals(Codec.FLOAT.encode(Float.NaN), Codec.FLOAT.encode(Float.intBitsToFloat(0x7FC00123)));
    }

    @Test
    void recordsKeepNestedValuesNullsAndLongFields() {
        Codec<Order> codec = Codec.ofRecord(Order.class, DATE);
        List<Point> path = Arrays.asList(new Point(-1, 2), null);
        for (int length : new int[] {0, 126, 127, 128, 16_382, 16_383, 3_000_000}) {
            var order = new Order(
                    "x".repeat(length), Side.BUY, List.of(path, List.of()), '\uFFFF', (byte) -1, LocalDate.EPOCH);
            assertEquals(order, codec.decode(codec.encode(order)));
        }
        var empty = new Order(null, null, null, '\0', (byte) 0, null);
        assertEquals(empty, codec.decode(codec.encode(empty)));
    }

    @Test
    void componentsCannotRunIntoEachOther() {
        Codec<Pair> codec = Codec.ofRecord(Pair.class);
        List<Pair> pairs = List.of(new Pair("ab", ""), new Pair("a", "b"), new Pair("ab", null), new Pair(null, "ab"));
        assertEquals(
                pairs.size(),
                pairs.stream()
                        .map(codec::encode)
                        .map(Arrays::toString)
                        .distinct()
                        .count());
    }

    @Test
    void idsChangeExactlyWhenTheShapeDoes() {
        String side = Codec.ofEnum(Side.class).id();
        assertEquals(side, Codec.ofEnum(Reordered.Side.class).id());
        assertNotEquals(side, Codec.ofEnum(Changed.Side.class).id());
        String point = Codec.ofRecord(Point.class).id();
        assertNotEquals(point, Codec.ofRecord(Reordered.Point.class).id());
        assertNotEquals(point, Codec.ofRecord(Changed.Point.class).id());
        String wide = Codec.ofRecord(Wide.class, DATE).id();
        assertTrue(wide.matches("record Wide\\(#[0-9a-f]{32}\\)"), wide);
        assertNotEquals(wide, Codec.ofRecord(Changed.Wide.class, DATE).id());
    }

    @Test
    void recordsThatCannotBeDerivedAreRefusedByName() {
        assertRefused("due", () -> Codec.ofRecord(Bill.class));
        assertRefused("contains itself", () -> Codec.ofRecord(Chain.class));
        assertRefused("content", () -> Codec.ofRecord(Box.class));
        assertRefused("pass one of them", () -> Codec.ofRecord(Order.class, DATE, DATE));
        assertRefused("blank", () -> Codec.of(" ", String.class, Codec.STRING::encode, Codec.STRING::decode));
        assertRefused("box", () -> Codec.of("raw", long.class, Codec.LONG::encode, Codec.LONG::decode));
    }

    @Test
    void foreignBytesAreRefusedAsIllegalArguments() {
        List<Codec<?>> codecs = List.of(
                Codec.LONG, Codec.UUID, Codec.BIG_DECIMAL, Codec.ofEnum(Side.class), Codec.ofRecord(Order.class, DATE));
        var random = new Random(2);
        for (int round = 0; round < 2_000; round++) {
            byte[] bytes = new byte[random.nextInt(5)];
            random.nextBytes(bytes);
            codecs.forEach(codec -> assertThrows(IllegalArgumentException.class, () -> codec.decode(bytes)));
        }
    }

    @Test
    void whatCannotBeStoredIsRefusedAndNeverFound() {
        byte[] oversized = new byte[Encodings.MAX_BYTES + 1];
        assertThrows(NullPointerException.class, () -> Encodings.toStore(Codec.STRING, null, "key"));
        assertRefused("limit", () -> Encodings.toStore(Codec.BYTES, oversized, "value"));
        assertNull(Encodings.toFind(Codec.BYTES, oversized));
        assertNull(Encodings.toFind(Codec.LONG, 1));
        assertNull(Encodings.toFind(Codec.LONG, null));
        assertNull(Encodings.toFind(Codec.ofRecord(Pair.class), new Pair("x".repeat(Encodings.MAX_BYTES), "")));
    }

    private static <T> void assertStored(Codec<T> codec, String id, T value, String hex) {
        assertEquals(id, codec.id());
        assertTrue(codec.type().isInstance(value));
        assertEquals(hex, HexFormat.of().formatHex(codec.encode(value)));
        assertEquals(value, codec.decode(HexFormat.of().parseHex(hex)));
    }

    private static void assertRefused(String reason, Executable action) {
        String message = assertThrows(IllegalArgumentException.class, action).getMessage();
        assertTrue(message.contains(reason), message);
    }
}
