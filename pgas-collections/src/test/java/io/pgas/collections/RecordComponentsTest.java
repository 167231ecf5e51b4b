package io.pgas.collections;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The times, containers and sealed types of {@link Codec#ofRecord}. */
// Names are alike on purpose, and some subtypes are reached only by reflection.
@SuppressWarnings({"SameNameButDifferent", "UnusedNestedClass"})
class RecordComponentsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final LocalDateTime TIME = LocalDateTime.of(1970, 1, 2, 0, 0, 0, 3);
    private static final ZoneOffset OFFSET = ZoneOffset.ofHours(1);
    private static final Points POINTS = new Points(
            Instant.ofEpochSecond(-1, 2),
            TIME.toLocalDate(),
            TIME.toLocalTime(),
            TIME,
            OffsetTime.of(TIME.toLocalTime(), OFFSET),
            TIME.atOffset(OFFSET));
    private static final Spans SPANS = new Spans(
            Duration.ofSeconds(1, 2),
            Period.of(1, 2, 3),
            Year.of(4),
            YearMonth.of(5, 6),
            MonthDay.of(2, 29),
            ZoneId.of("UTC"),
            OFFSET);
    private static final Bag BAG =
            new Bag(Set.of("é", "a"), Map.of("b", Optional.empty(), "a", Optional.of(new Circle((short) 1))));

    private record Points(Instant a, LocalDate b, LocalTime c, LocalDateTime d, OffsetTime e, OffsetDateTime f) {}

    private record Spans(Duration a, Period b, Year c, YearMonth d, MonthDay e, ZoneId f, ZoneOffset g) {}

    private record Zoned(ZonedDateTime at) {}

    private record Bag(Set<String> tags, Map<String, Optional<Shape>> shapes) {}

    private sealed interface Shape permits Round, Mark {}

    private sealed interface Round extends Shape {}

    private record Circle(short radius) implements Round {}

    private enum Mark implements Shape {
        DOT {}
    }

    private static final class Flat {
        sealed interface Shape permits Mark, Circle {}

        record Circle(short radius) implements Shape {}

        enum Mark implements Shape {
            DOT
        }
    }

    private sealed interface Tree {}

    private record Fork(Optional<Tree> left) implements Tree {}

    private sealed interface Twins {
        record Twin() implements Twins {}
    }

    private record Twin() implements Twins {}

    private sealed interface Open {}

    private non-sealed interface Anything extends Open {}

    @Test
    void storedEncodingsAndIdsNeverChange() {
        assertStored(
                POINTS,
                "record Points(a: instant, b: local-date, c: local-time, d: local-date-time, e: offset-time,"
                        + " f: offset-date-time)",
                "0d ffffffffffffffff 00000002 09 0000000000000001 09 0000000000000003"
                        + " 11 0000000000000001 0000000000000003 0d 0000000000000003 00000e10"
                        + " 15 0000000000000001 0000000000000003 00000e10");
        assertStored(
                SPANS,
                "record Spans(a: duration, b: period, c: year, d: year-month, e: month-day, f: zone-id, g: zone-offset)",
                "0d 0000000000000001 00000002 0d 00000001 00000002 00000003 05 00000004 06 00000005 06 03 021d"
                        + " 04 555443 05 00000e10");
        assertStored(
                new Zoned(TIME.atZone(ZoneId.of("CET"))),
                "record Zoned(at: zoned-date-time)",
                "18 0000000000000001 0000000000000003 00000e10 434554");
        assertStored(
                BAG,
                "record Bag(tags: set<string>, shapes: map<string, optional<sealed Shape("
                        + "Circle: record Circle(radius: short!), Mark: enum Mark(DOT))>>)",
                "06 0261 03c3a9 13 0261 0d 0c 07436972636c65 04 030100 0262 01");
    }

    @Test
    void extremeAndAmbiguousTimesSurvive() {
        roundTrip(new Points(
                Instant.MAX, LocalDate.MIN, LocalTime.MAX, LocalDateTime.MAX, OffsetTime.MIN, OffsetDateTime.MAX));
        ZonedDateTime twice = LocalDateTime.of(2025, 10, 26, 2, 30).atZone(ZoneId.of("Europe/Paris"));
        roundTrip(new Zoned(twice.withEarlierOffsetAtOverlap()));
        roundTrip(new Zoned(twice.withLaterOffsetAtOverlap()));
        roundTrip(new Zoned(LocalDateTime.MAX.atZone(ZoneOffset.MIN)));
        roundTrip(new Zoned(LocalDateTime.MIN.atZone(ZoneOffset.MAX)));
        record Weekly(DayOfWeek day) {}
        roundTrip(new Weekly(DayOfWeek.MONDAY));
    }

    @Test
    void setsAndMapsHaveTheSameBytesInAnyOrder() {
        Codec<Bag> codec = Codec.ofRecord(Bag.class);
        List<String> names = Arrays.asList("", "a", "ab", "b", "é", null);
        var random = new Random(1);
        byte[] first = codec.encode(bagOf(names));
        for (int round = 0; round < 20; round++) {
            Collections.shuffle(names, random);
            assertArrayEquals(first, codec.encode(bagOf(names)));
            assertEquals(bagOf(names), codec.decode(first));
        }
        assertThrows(UnsupportedOperationException.class, codec.decode(first).tags()::clear);
        assertThrows(UnsupportedOperationException.class, codec.decode(first).shapes()::clear);
    }

    @Test
    void aSealedTypeDoesNotDependOnHowItsSubtypesAreGrouped() {
        Codec<Shape> nested = Codec.ofRecord(Shape.class);
        Codec<Flat.Shape> flat = Codec.ofRecord(Flat.Shape.class);
        assertEquals(nested.id(), flat.id());
        assertEquals(Flat.Mark.DOT, flat.decode(nested.encode(Mark.DOT)));
        assertEquals(new Flat.Circle((short) 2), flat.decode(nested.encode(new Circle((short) 2))));
        assertNotEquals(nested.id(), Codec.ofRecord(Round.class).id());
    }

    @Test
    void aUsersCodecStillWinsOverABuiltInOne() {
        record Due(LocalDate day) {}
        Codec<LocalDate> text = Codec.of(
                "text",
                LocalDate.class,
                day -> Codec.STRING.encode(day.toString()),
                bytes -> LocalDate.parse(Codec.STRING.decode(bytes)));
        assertEquals("record Due(day: text)", Codec.ofRecord(Due.class, text).id());
    }

    @Test
    void unfitTypesAndValuesAreRefusedWithARemedy() {
        record Sorted(SortedSet<String> names) {}
        record Blobs(Set<byte[]> blobs) {}
        assertRefused("contains itself", () -> Codec.ofRecord(Tree.class));
        assertRefused("rename one", () -> Codec.ofRecord(Twins.class));
        assertRefused(Anything.class.getName(), () -> Codec.ofRecord(Open.class));
        assertRefused("Codec.ofEnum", () -> Codec.ofRecord(Mark.class));
        assertRefused("declare it as a List, a Set", () -> Codec.ofRecord(Sorted.class));
        assertRefused(
                "the same bytes",
                () -> Codec.ofRecord(Blobs.class).encode(new Blobs(Set.of(new byte[1], new byte[] {0}))));
    }

    @Test
    void malformedContainersAreRefused() {
        Codec<Bag> codec = Codec.ofRecord(Bag.class);
        List<String> malformed = List.of(
                "05 0262 0261 00", // Out of order.
                "05 0261 0261 00", // A duplicate.
                "00 03 0261", // A key without a value.
                "00 05 0261 02 00", // An optional of null.
                "00 08 0261 05 04 0258 01", // An unknown subtype.
                "8100 00", // A padded length.
                "ffffffff07"); // A length beyond the bytes.
        malformed.forEach(hex -> assertRefused("not written by", () -> codec.decode(bytes(hex))));
    }

    @Test
    void damagedBytesAreRefusedOrAreAnotherValue() {
        var random = new Random(3);
        for (Record value : List.of(POINTS, SPANS, BAG, new Zoned(TIME.atZone(ZoneId.of("CET"))))) {
            Codec<Record> codec = codecOf(value);
            for (int round = 0; round < 500; round++) {
                byte[] bytes = codec.encode(value);
                bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                Record decoded;
                try {
                    decoded = codec.decode(bytes);
                } catch (IllegalArgumentException refused) {
                    continue;
                }
                assertEquals(decoded, codec.decode(codec.encode(decoded)));
                if (value instanceof Points || value instanceof Spans) {
                    assertArrayEquals(bytes, codec.encode(decoded));
                }
            }
        }
    }

    private static Bag bagOf(List<String> names) {
        Map<String, Optional<Shape>> shapes = new LinkedHashMap<>();
        names.forEach(name -> shapes.put(name, name == null ? Optional.empty() : Optional.of(Mark.DOT)));
        return new Bag(new LinkedHashSet<>(names), shapes);
    }

    private static void assertStored(Record value, String id, String hex) {
        Codec<Record> codec = codecOf(value);
        assertEquals(id, codec.id());
        assertEquals(hex.replace(" ", ""), HEX.formatHex(codec.encode(value)));
        assertEquals(value, codec.decode(bytes(hex)));
    }

    private static void roundTrip(Record value) {
        Codec<Record> codec = codecOf(value);
        assertEquals(value, codec.decode(codec.encode(value)));
    }

    @SuppressWarnings("unchecked") // It is given only values of that class.
    private static Codec<Record> codecOf(Record value) {
        return (Codec<Record>) Codec.ofRecord(value.getClass());
    }

    private static byte[] bytes(String hex) {
        return HEX.parseHex(hex.replace(" ", ""));
    }

    private static void assertRefused(String reason, Executable action) {
        String message = assertThrows(IllegalArgumentException.class, action).toString();
        assertTrue(message.contains(reason), message);
    }
}
