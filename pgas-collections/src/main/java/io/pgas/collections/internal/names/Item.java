package io.pgas.collections.internal.names;

/**
 * One piece of a structure's contents, free of any stored layout: an entry, an element, a job or a value. Its kind's {@link
 * Contents} says what the fields mean. A kind may come to use more numbers, such as an entry's deadline; those that an item lacks are zero.
 *
 * @param type 0 to 255: which of the kind's sorts of item this is
 */
@SuppressWarnings("ArrayRecordComponent") // A carrier that is never compared.
public record Item(int type, byte[] key, byte[] value, long[] numbers) {
    private static final byte[] NO_BYTES = {};
    private static final long[] NO_NUMBERS = {};

    /** Returns an item of type 0 without numbers. */
    public static Item entry(byte[] key, byte[] value) {
        return new Item(0, key, value, NO_NUMBERS);
    }

    /** Returns an item without a key. */
    public static Item of(int type, byte[] value, long... numbers) {
        return new Item(type, NO_BYTES, value, numbers);
    }

    /** Returns an item without a key or a value. */
    public static Item ofNumbers(int type, long... numbers) {
        return of(type, NO_BYTES, numbers);
    }

    public long number(int index) {
        return index < numbers.length ? numbers[index] : 0;
    }

    /** Tells whether this has type 0, no key and at most so many numbers, as an element or a job has. */
    public boolean isElement(int mostNumbers) {
        return type == 0 && key.length == 0 && numbers.length <= mostNumbers;
    }

    /** Returns the length of the key and the value. */
    public int bytes() {
        return key.length + value.length;
    }
}
