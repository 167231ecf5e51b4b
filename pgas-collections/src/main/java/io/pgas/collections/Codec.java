package io.pgas.collections;

import io.pgas.collections.internal.codec.ByteArrayCodec;
import io.pgas.collections.internal.codec.EnumCodec;
import io.pgas.collections.internal.codec.FunctionCodec;
import io.pgas.collections.internal.codec.LongCodec;
import io.pgas.collections.internal.codec.RecordCodecs;
import io.pgas.collections.internal.codec.Scalars;
import io.pgas.collections.internal.codec.StringCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * Turns values into the bytes that a collection stores, and back.
 *
 * <p>Collections compare and hash those bytes and do not call {@code equals} or {@code hashCode}, so an encoding must be
 * <em>canonical</em>, unless it {@linkplain #isCanonical says otherwise}: two values have the same bytes exactly when
 * they are to count as equal, in every process and every release of your program. A codec is thread-safe, and never
 * sees or returns null. It runs in the caller's process, and what it throws comes out of the collection's call.
 *
 * <p>You may implement this interface: a method that a later release adds will have a default. The ids and the bytes of
 * the codecs here never change.
 *
 * @param <T> the type of the values
 */
// The constants' classes are internal, and nothing may touch one before this interface is initialized.
@SuppressWarnings("ClassInitializationDeadlock")
public interface Codec<T> {
    /** Any string, as UTF-8. An unpaired surrogate takes the three bytes of its code point, so it survives. Its id is {@code string}. */
    Codec<String> STRING = new StringCodec();

    /** Eight bytes, little-endian. Its id is {@code long}. */
    Codec<Long> LONG = new LongCodec();

    /** The bytes themselves, so arrays count as equal when their contents are. Its id is {@code bytes}. */
    Codec<byte[]> BYTES = new ByteArrayCodec();

    /** Four bytes, little-endian. Its id is {@code int}. */
    Codec<Integer> INTEGER = Scalars.ofInteger();

    /** Two bytes, little-endian. Its id is {@code short}. */
    Codec<Short> SHORT = Scalars.ofShort();

    /**
     * Eight bytes, little-endian. As in {@link Double#equals}, all NaNs are one value and the two zeros differ.
     * Its id is {@code double}.
     */
    Codec<Double> DOUBLE = Scalars.ofDouble();

    /** Four bytes, little-endian. As in {@link Float#equals}, all NaNs are one value and the two zeros differ. Its id is {@code float}. */
    Codec<Float> FLOAT = Scalars.ofFloat();

    /** One byte. Its id is {@code boolean}. */
    Codec<Boolean> BOOLEAN = Scalars.ofBoolean();

    /** The shortest two's-complement form, big-endian. Its id is {@code big-integer}. */
    Codec<BigInteger> BIG_INTEGER = Scalars.ofBigInteger();

    /** The scale and the unscaled value. As in {@link BigDecimal#equals}, 1.0 and 1.00 differ. Its id is {@code big-decimal}. */
    Codec<BigDecimal> BIG_DECIMAL = Scalars.ofBigDecimal();

    /** Sixteen bytes, in the order in which a UUID is printed. Its id is {@code uuid}. */
    Codec<UUID> UUID = Scalars.ofUuid();

    /**
     * Returns a codec that stores constants by name. Its id holds the enum's simple name and the names of its
     * constants: reordering them keeps it, and adding, removing or renaming one changes it.
     */
    static <E extends Enum<E>> Codec<E> ofEnum(Class<E> type) {
        return new EnumCodec<>(type);
    }

    /**
     * Returns a codec that stores a record's components in order and decodes through its canonical constructor. Its id
     * holds the record's simple name and each component's name and codec, so it changes when any of those does.
     *
     * <p>A component may be null. It may be a primitive or its box, any type that has a constant here, a value of
     * {@code java.time}, an enum, another record, a sealed type, a {@link List}, {@link java.util.Set},
     * {@link java.util.Map} or {@link java.util.Optional} of such values, or the {@link #type} of one of
     * {@code componentCodecs}, which take precedence. Equal sets and maps have the same bytes in any order. Lists, sets
     * and maps come back unmodifiable. The codec is {@linkplain #isCanonical canonical} if all that it uses are.
     *
     * <p>The values of {@code java.time} are {@code Instant}, {@code Duration}, {@code Period}, {@code LocalDate},
     * {@code LocalTime}, {@code LocalDateTime}, {@code OffsetTime}, {@code OffsetDateTime}, {@code ZonedDateTime},
     * {@code Year}, {@code YearMonth}, {@code MonthDay}, {@code ZoneId} and {@code ZoneOffset}. They are equal as by
     * {@code equals}, so one instant at two offsets is two values. If a zone's rules change, a stored
     * {@code ZonedDateTime} keeps its instant but may come back with another offset, so prefer {@code Instant} in keys.
     *
     * <p>Sets and maps come back sorted by the bytes of their elements or keys. The declaration bounds a decoder's depth, and
     * the input's length its memory. An id of over 200 characters holds a digest of the shape; the error for a mismatch
     * still spells out both shapes, up to 4,000 characters each.
     *
     * <p>{@code type} may itself be a sealed interface or a sealed abstract class. A sealed type's value is stored with
     * the simple name of its subtype, which must be a type that a component may have. The id holds all the subtypes.
     *
     * @throws IllegalArgumentException if the type is neither a record nor sealed and abstract, a component or a subtype
     *     has no codec, a set's elements or a map's keys have none that is canonical, two subtypes have one simple name,
     *     a type contains itself, or a record's module does not open it to this library
     */
    static <R> Codec<R> ofRecord(Class<R> type, Codec<?>... componentCodecs) {
        return new RecordCodecs(List.of(componentCodecs)).derive(type);
    }

    /**
     * Returns a canonical codec made of two functions, which must keep the promises of {@link #encode} and {@link #decode}.
     *
     * @throws IllegalArgumentException if {@code id} is blank or {@code type} is primitive
     */
    static <T> Codec<T> of(
            String id,
            Class<? super T> type,
            Function<? super T, byte[]> encoder,
            Function<byte[], ? extends T> decoder) {
        return new FunctionCodec<>(id, type, encoder, decoder);
    }

    /**
     * Returns the name of this encoding. A collection stores it when created and refuses to open with any other, so
     * change it whenever the bytes change their meaning, and at no other time.
     */
    String id();

    /**
     * Returns the class of the values. Methods that take any object, such as {@code contains} and {@code get}, answer
     * "absent" for an object of another class without encoding it.
     */
    Class<? super T> type();

    /**
     * Tells whether equal values always have the same bytes, as they do by default. The answer never changes.
     *
     * <p>A codec that answers false is refused for a map's keys. Where a collection compares its values or elements, it
     * fetches them and decodes them in the caller. A stored one then counts as equal to the one given if it decodes to
     * an object that {@code equals} it, or that this codec encodes as it does. One that {@link #decode} refuses is equal
     * to nothing. Atomic operations stay atomic.
     */
    default boolean isCanonical() {
        return true;
    }

    /**
     * Returns the bytes of {@code value}. The caller does not change the array.
     *
     * @throws IllegalArgumentException if the value cannot be encoded
     */
    byte[] encode(T value);

    /**
     * Returns the value that {@link #encode} turned into {@code bytes}. The codec may keep the array.
     *
     * @throws IllegalArgumentException if no value has this encoding
     */
    T decode(byte[] bytes);
}
