package io.pgas.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import java.math.BigDecimal;
import java.math.BigInteger;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** What the fixtures of release 0.2.0 hold. Like them, it must not change. */
final class Format2 {
    static final String DIRECT = "format-2.pages.gz";
    static final String BACKUP = "backup-1.gz";
    static final int HOLDERS = 3;

    /**
     * The day on which the writer believed itself to be. A lease or a delay lasts a year at most, so it would soon have passed otherwise.
     * Stored time never runs backwards, so until this day a fixture opens as it was left. Its fencing token is also above any that
     * today's date gives.
     */
    static final Instant WRITTEN = Instant.parse("2090-01-01T00:00:00Z");

    static final Duration AFTER_WRITE = Duration.ofDays(100);
    static final Duration AFTER_ACCESS = Duration.ofDays(40);
    static final Duration OWN_LIFETIME = Duration.ofDays(200);
    static final Duration DELAY = Duration.ofDays(300);
    static final Duration JOB_LEASE = Duration.ofDays(365);
    static final Duration LOCK_LEASE = Duration.ofMinutes(10);
    static final long MAXIMUM_BYTES = 1 << 20;
    static final long RETAINED_BYTES = 50_000;
    static final long COUNT = -1234567890123456789L;

    /** Enough for the buckets to outgrow each partition's root, with one copy. */
    static final long KEYS = 600;

    /** Enough for a second page in each partition's table of claims. */
    static final int RELEASED_JOBS = 120;

    static final List<String> QUEUE = List.of("first", "", text(70_000), "last");
    static final List<String> BOUNDED_QUEUE = List.of("a", "b");
    static final List<String> LIST = List.of("a0", "a1", text(5000) + 0, text(5000) + 1);
    static final List<String> MESSAGES = List.of("first", "", text(5000));

    enum Colour {
        RED,
        GREEN
    }

    sealed interface Shape {}

    record Circle(double radius) implements Shape {}

    record Point() implements Shape {}

    enum Special implements Shape {
        EMPTY,
        FULL
    }

    record Primitives(boolean z, byte b, char c, short s, int i, long j, float f, double d, Double absent) {}

    record Containers(
            List<Shape> list,
            Set<String> set,
            Map<Integer, List<Colour>> map,
            Optional<UUID> present,
            Optional<String> empty) {}

    record Times(
            Instant instant,
            Duration duration,
            LocalDate date,
            LocalTime time,
            LocalDateTime dateTime,
            ZoneOffset offset,
            OffsetTime offsetTime,
            Period period,
            Year year,
            YearMonth yearMonth,
            MonthDay monthDay,
            OffsetDateTime offsetDateTime,
            ZoneId zone,
            ZonedDateTime zoned) {}

    record Label(String text) {}

    /** A queue of its own holds the value, so that the codec's id and its bytes are both stored. */
    record Sample<T>(String name, Codec<T> codec, T value) {
        GlobalQueue<T> open(Pgas pgas) {
            return GlobalQueue.open(pgas, name, codec);
        }
    }

    private static final Codec<String> LATIN_1 = Codec.of(
            "latin-1", String.class, text -> text.getBytes(ISO_8859_1), bytes -> new String(bytes, ISO_8859_1));

    static final List<Sample<?>> SAMPLES = List.of(
            new Sample<>("string", Codec.STRING, "caf\u00e9 \ud83d\ude00 \ud800"),
            new Sample<>("long", Codec.LONG, -1234567890123L),
            new Sample<>("bytes", Codec.BYTES, new byte[] {0, -1, 2}),
            new Sample<>("integer", Codec.INTEGER, -123456789),
            new Sample<>("short", Codec.SHORT, (short) -12345),
            new Sample<>("double", Codec.DOUBLE, -1.0e-300),
            new Sample<>("float", Codec.FLOAT, 3.25f),
            new Sample<>("boolean", Codec.BOOLEAN, true),
            new Sample<>("big integer", Codec.BIG_INTEGER, new BigInteger("-123456789012345678901234567890")),
            new Sample<>("big decimal", Codec.BIG_DECIMAL, new BigDecimal("-1234567890.1234500")),
            new Sample<>("uuid", Codec.UUID, new UUID(0x0123456789abcdefL, -2)),
            new Sample<>("enum", Codec.ofEnum(Colour.class), Colour.GREEN),
            new Sample<>("own codec", LATIN_1, "na\u00efve"),
            new Sample<>("own codec in a record", Codec.ofRecord(Label.class, LATIN_1), new Label("na\u00efve")),
            new Sample<>("sealed", Codec.ofRecord(Shape.class), new Circle(1.5)),
            new Sample<>(
                    "primitives",
                    Codec.ofRecord(Primitives.class),
                    new Primitives(true, (byte) -1, '\u20ac', (short) -2, -3, -4, 5.5f, -6.25, null)),
            new Sample<>(
                    "containers",
                    Codec.ofRecord(Containers.class),
                    new Containers(
                            List.of(new Point(), Special.FULL, new Circle(2)),
                            Set.of("b", "", "aa", "\u00e9"),
                            Map.of(-1, List.of(Colour.RED, Colour.GREEN), 2, List.of()),
                            Optional.of(new UUID(1, 2)),
                            Optional.empty())),
            new Sample<>("times", Codec.ofRecord(Times.class), times()));

    private Format2() {}

    static String holder(int rank) {
        return "format-2-holder-" + rank + ".pages.gz";
    }

    static GlobalMap<String, String> strings(Pgas pgas, String name) {
        return GlobalMap.open(pgas, name, Codec.STRING, Codec.STRING);
    }

    /** Every seventh key has been removed. The values run from empty to one that spans several cells. */
    static Map<Long, String> entries() {
        Map<Long, String> entries = new TreeMap<>();
        for (long key = 0; key < KEYS; key++) {
            if (key % 7 != 0) {
                entries.put(key, key % 50 == 0 ? text((int) key * 9) : "v" + key);
            }
        }
        entries.putAll(Map.of(1L, "", 2L, text(1_200_000)));
        return entries;
    }

    private static String text(int length) {
        return "0123456789abcdef".repeat(length / 16 + 1).substring(0, length);
    }

    private static Times times() {
        ZonedDateTime zoned = ZonedDateTime.parse("2021-07-08T09:10:11.123456789+02:00[Europe/Paris]");
        return new Times(
                zoned.toInstant(),
                Duration.ofSeconds(-5, 6),
                zoned.toLocalDate(),
                zoned.toLocalTime(),
                zoned.toLocalDateTime(),
                zoned.getOffset(),
                OffsetTime.from(zoned),
                Period.of(1, -2, 3),
                Year.from(zoned),
                YearMonth.from(zoned),
                MonthDay.from(zoned),
                zoned.toOffsetDateTime(),
                zoned.getZone(),
                zoned);
    }
}
