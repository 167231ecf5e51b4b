package io.pgas.collections.internal.partition;

/**
 * The atomic operations on one key. A result is a value or null; one that says only yes or no is an empty array or null.
 * The order is part of the wire format.
 */
public enum KeyOp {
    GET,
    /** Tells whether the key is present. */
    CONTAINS,
    PUT,
    /** Puts, and gives no result. */
    SET,
    PUT_IF_ABSENT,
    REPLACE,
    /** Replaces the expected value, and tells whether it did. */
    REPLACE_IF,
    REMOVE,
    /** Removes the expected value, and tells whether it did. */
    REMOVE_IF,
    /** Removes, and tells whether it did. */
    DELETE,
    /** Adds the value to the stored one, both being little-endian longs, and gives the sum. */
    ADD;

    boolean inserts() {
        return this == PUT || this == SET || this == PUT_IF_ABSENT || this == ADD;
    }

    boolean alwaysStores() {
        return this == PUT || this == SET;
    }

    boolean removes() {
        return this == REMOVE || this == REMOVE_IF || this == DELETE;
    }

    boolean isConditional() {
        return this == REPLACE_IF || this == REMOVE_IF;
    }

    /** Tells whether the new value follows from the old one, and so keeps a lifetime of the entry's own. */
    boolean keepsLifetime() {
        return this == REPLACE_IF || this == ADD;
    }

    boolean givesOldValue() {
        return this == PUT || this == REPLACE || this == REMOVE;
    }
}
