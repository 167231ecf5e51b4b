package io.pgas.collections.internal.chain;

import io.pgas.PgasException;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.internal.route.PartialWork;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** How much one trip carries, and how elements travel: one run of bytes after another. */
public final class Batches {
    /** The most nodes that one step handles, which bounds the time that it takes from an owner's progress thread. */
    public static final int MAX_ELEMENTS = 1024;

    /** A batch closes with the element that takes it to this size. */
    static final int FULL_BYTES = 256 << 10;

    private Batches() {}

    public static boolean isFull(int elements, long bytes) {
        return elements >= MAX_ELEMENTS || bytes >= FULL_BYTES;
    }

    public static int sizeOf(List<byte[]> elements) {
        int bytes = 0;
        for (byte[] element : elements) {
            bytes += Wire.sizeOf(element);
        }
        return bytes;
    }

    public static ByteBuffer putAll(ByteBuffer message, List<byte[]> elements) {
        elements.forEach(element -> Wire.putBytes(message, element));
        return message;
    }

    public static byte[] get(ByteBuffer message) {
        byte[] element = Wire.getBytes(message);
        Wire.require(element.length <= Encodings.MAX_BYTES, "an element's length");
        return element;
    }

    /** Reads elements to the end of the message. */
    public static List<byte[]> getAll(ByteBuffer message) {
        List<byte[]> elements = new ArrayList<>();
        while (message.hasRemaining()) {
            Wire.require(elements.size() < MAX_ELEMENTS, "the number of elements");
            elements.add(get(message));
        }
        return elements;
    }

    /** Returns the failure of a bulk addition, which is not safe to repeat once any element has gone in. */
    public static PgasException failureAfter(int added, int total, PgasException failure) {
        return added == 0
                ? failure
                : PartialWork.after("the first " + added + " of " + total + " elements had been added", failure);
    }
}
