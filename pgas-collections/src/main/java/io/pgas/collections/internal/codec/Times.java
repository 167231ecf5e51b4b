package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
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
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The codecs of the values in {@code java.time}. Their ids and encodings are stored formats and never change. Numbers
 * are big-endian, with these widths in bytes:
 *
 * <pre>
 * instant, duration  | seconds 8 | nanoseconds 4 |      local-date-time   | local-date | local-time |
 * local-date         | day of the epoch 8 |             offset-time       | local-time | zone-offset |
 * local-time         | nanosecond of the day 8 |        offset-date-time  | local-date-time | zone-offset |
 * zone-offset        | seconds 4 |                      zoned-date-time   | offset-date-time | zone-id |
 * zone-id            | the id, as a string |            period            | years 4 | months 4 | days 4 |
 * year               | year 4 |                         year-month        | year 4 | month 1 |
 * month-day          | month 1 | day 1 |
 * </pre>
 */
final class Times {
    private static final int OFFSET_DATE_TIME_BYTES = 20;
    private static final Codec<OffsetDateTime> OFFSET_DATE_TIME = fixed(
            "offset-date-time",
            OffsetDateTime.class,
            OFFSET_DATE_TIME_BYTES,
            (out, it) ->
                    putDateTime(out, it.toLocalDateTime()).putInt(it.getOffset().getTotalSeconds()),
            in -> OffsetDateTime.of(getDateTime(in), getOffset(in)));
    private static final Codec<ZoneId> ZONE_ID = exact(
            "zone-id", ZoneId.class, it -> Codec.STRING.encode(it.getId()), in -> ZoneId.of(Codec.STRING.decode(in)));

    static final List<Codec<?>> CODECS = List.of(
            fixed(
                    "instant",
                    Instant.class,
                    12,
                    (out, it) -> out.putLong(it.getEpochSecond()).putInt(it.getNano()),
                    in -> Instant.ofEpochSecond(in.getLong(), in.getInt())),
            fixed(
                    "duration",
                    Duration.class,
                    12,
                    (out, it) -> out.putLong(it.getSeconds()).putInt(it.getNano()),
                    in -> Duration.ofSeconds(in.getLong(), in.getInt())),
            fixed(
                    "local-date",
                    LocalDate.class,
                    8,
                    (out, it) -> out.putLong(it.toEpochDay()),
                    in -> LocalDate.ofEpochDay(in.getLong())),
            fixed("local-time", LocalTime.class, 8, (out, it) -> out.putLong(it.toNanoOfDay()), Times::getTime),
            fixed("local-date-time", LocalDateTime.class, 16, Times::putDateTime, Times::getDateTime),
            fixed("zone-offset", ZoneOffset.class, 4, (out, it) -> out.putInt(it.getTotalSeconds()), Times::getOffset),
            fixed(
                    "offset-time",
                    OffsetTime.class,
                    12,
                    (out, it) -> out.putLong(it.toLocalTime().toNanoOfDay())
                            .putInt(it.getOffset().getTotalSeconds()),
                    in -> OffsetTime.of(getTime(in), getOffset(in))),
            fixed(
                    "period",
                    Period.class,
                    12,
                    (out, it) ->
                            out.putInt(it.getYears()).putInt(it.getMonths()).putInt(it.getDays()),
                    in -> Period.of(in.getInt(), in.getInt(), in.getInt())),
            fixed("year", Year.class, 4, (out, it) -> out.putInt(it.getValue()), in -> Year.of(in.getInt())),
            fixed(
                    "year-month",
                    YearMonth.class,
                    5,
                    (out, it) -> out.putInt(it.getYear()).put((byte) it.getMonthValue()),
                    in -> YearMonth.of(in.getInt(), in.get())),
            fixed(
                    "month-day",
                    MonthDay.class,
                    2,
                    (out, it) -> out.put((byte) it.getMonthValue()).put((byte) it.getDayOfMonth()),
                    in -> MonthDay.of(in.get(), in.get())),
            OFFSET_DATE_TIME,
            ZONE_ID,
            new FunctionCodec<>("zoned-date-time", ZonedDateTime.class, Times::encodeZoned, Times::decodeZoned));

    private Times() {}

    private static byte[] encodeZoned(ZonedDateTime value) {
        byte[] zone = ZONE_ID.encode(value.getZone());
        return ByteBuffer.allocate(OFFSET_DATE_TIME_BYTES + zone.length)
                .put(OFFSET_DATE_TIME.encode(value.toOffsetDateTime()))
                .put(zone)
                .array();
    }

    /** Keeps the instant if the zone's rules have changed since it was stored, so an unexpected offset is no damage. */
    private static ZonedDateTime decodeZoned(byte[] bytes) {
        Fields.requireWellFormed(bytes.length > OFFSET_DATE_TIME_BYTES);
        OffsetDateTime time = OFFSET_DATE_TIME.decode(Arrays.copyOf(bytes, OFFSET_DATE_TIME_BYTES));
        ZoneId zone = ZONE_ID.decode(Arrays.copyOfRange(bytes, OFFSET_DATE_TIME_BYTES, bytes.length));
        try {
            return time.atZoneSameInstant(zone);
        } catch (DateTimeException e) {
            throw refusal("zoned-date-time", e);
        }
    }

    private static ByteBuffer putDateTime(ByteBuffer out, LocalDateTime value) {
        return out.putLong(value.toLocalDate().toEpochDay())
                .putLong(value.toLocalTime().toNanoOfDay());
    }

    private static LocalDateTime getDateTime(ByteBuffer in) {
        return LocalDateTime.of(LocalDate.ofEpochDay(in.getLong()), getTime(in));
    }

    private static LocalTime getTime(ByteBuffer in) {
        return LocalTime.ofNanoOfDay(in.getLong());
    }

    private static ZoneOffset getOffset(ByteBuffer in) {
        return ZoneOffset.ofTotalSeconds(in.getInt());
    }

    private static <T> Codec<T> fixed(
            String id, Class<T> type, int width, BiConsumer<ByteBuffer, T> writer, Function<ByteBuffer, T> reader) {
        return exact(
                id,
                type,
                value -> {
                    byte[] bytes = new byte[width];
                    writer.accept(ByteBuffer.wrap(bytes), value);
                    return bytes;
                },
                bytes -> {
                    Encodings.requireLength(id, bytes, width);
                    return reader.apply(ByteBuffer.wrap(bytes));
                });
    }

    /** Refuses what the JDK's factories would normalize, such as two billion nanoseconds. */
    private static <T> Codec<T> exact(
            String id, Class<T> type, Function<T, byte[]> encoder, Function<byte[], T> decoder) {
        return new FunctionCodec<T>(id, type, encoder, bytes -> {
            try {
                T value = decoder.apply(bytes);
                Fields.requireWellFormed(Arrays.equals(encoder.apply(value), bytes));
                return value;
            } catch (DateTimeException | ArithmeticException e) {
                throw refusal(id, e);
            }
        });
    }

    private static IllegalArgumentException refusal(String id, RuntimeException cause) {
        return new IllegalArgumentException(
                "these bytes are no " + id + " that this Java runtime knows: " + cause.getMessage(), cause);
    }
}
