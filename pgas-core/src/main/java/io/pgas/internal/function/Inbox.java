package io.pgas.internal.function;

import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Cuts the stream from one rank into messages, which may be longer than its ring. Only the dispatcher uses it. */
final class Inbox {
    /** A function that the sender has defined, and its handler once that has been found. */
    static final class Binding {
        final Callee callee;
        Registry.@Nullable Body body;

        private Binding(Callee callee) {
            this.callee = callee;
        }
    }

    private final Rings rings;
    private final Outbox toSender;
    private final int sender;
    private final List<@Nullable Binding> bindings = new ArrayList<>();

    /** The bytes that have been copied out of the ring and not yet taken, from its position to its limit. */
    private ByteBuffer buffer = Wire.allocate(0);

    private long copied;
    private long credited;

    Inbox(Rings rings, Outbox toSender, int sender) {
        this.rings = rings;
        this.toSender = toSender;
        this.sender = sender;
    }

    int sender() {
        return sender;
    }

    Outbox toSender() {
        return toSender;
    }

    boolean hasMessage() {
        return Message.lengthAt(buffer) <= buffer.remaining();
    }

    Message take() {
        return Message.read(buffer);
    }

    /** Copies in what has arrived, unless a message is waiting, and tells whether there is anything new to look at. */
    boolean fill() {
        if (hasMessage()) {
            return true;
        }
        int available = rings.available(sender, copied);
        int usual = rings.quarterBytes();
        if (available == 0) {
            if (buffer.capacity() > usual && !buffer.hasRemaining()) {
                buffer = Wire.allocate(0);
            }
            return false;
        }
        int capacity = Math.max(usual, Message.lengthAt(buffer));
        if (capacity != buffer.capacity()) {
            buffer = Wire.allocate(capacity).put(buffer).flip();
        } else if (buffer.position() > 0) {
            buffer.compact().flip();
        }
        int length = Math.min(available, capacity - buffer.limit());
        rings.copy(sender, copied, buffer, length);
        copied += length;
        if (copied - credited >= usual) {
            credited = copied;
            toSender.failIfFails(rings.credit(sender, copied));
        }
        return true;
    }

    void define(Callee callee) {
        while (bindings.size() <= callee.number()) {
            bindings.add(null);
        }
        bindings.set(callee.number(), new Binding(callee));
    }

    Binding binding(int function) {
        return Objects.requireNonNull(bindings.get(function));
    }
}
