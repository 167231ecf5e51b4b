package io.pgas.internal.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The body of a long message that is being received or sent, piece by piece, and the room that it takes in the {@link Budget}. */
final class LongMessage {
    /** How long a message that keeps moving may make others wait. On a slow link it could otherwise do so for minutes. */
    private static final long LONGEST_TURN_NANOS = 3 * Budget.STALL_NANOS;

    private final Account account;
    private final Share share;
    private final long started;

    /** Its position is how far the transfer has got. */
    private ByteBuffer bytes;

    private long lastMoved;
    private boolean offHeap;

    /** Takes over a buffer whose position is 0, and charges for it whether or not there is room. */
    LongMessage(ByteBuffer bytes, Reservation reservation) {
        this.bytes = bytes;
        this.account = reservation.account();
        this.share = reservation.shareFor(bytes.limit());
        this.started = account.budget().now();
        this.lastMoved = started;
        account.budget().charge(this, share);
    }

    Account account() {
        return account;
    }

    Share share() {
        return share;
    }

    int length() {
        return bytes.limit();
    }

    /** Returns the buffer for the transfer to go on with. It is valid until the budget's next review. */
    ByteBuffer resume() {
        lastMoved = account.budget().now();
        return bytes;
    }

    ByteBuffer whole() {
        return bytes.slice(0, length()).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Tells whether this has stalled, or is so slow that it should give its room to those who wait. */
    boolean isOverdue() {
        long now = account.budget().now();
        return now - lastMoved >= Budget.STALL_NANOS || now - started >= LONGEST_TURN_NANOS;
    }

    boolean isOffHeap() {
        return offHeap;
    }

    /** Moves the bytes to direct memory, unless the JVM has none left. */
    boolean moveOffHeap() {
        try {
            bytes = ByteBuffer.allocateDirect(length())
                    .put(0, bytes, 0, length())
                    .position(bytes.position());
            offHeap = true;
        } catch (OutOfMemoryError _) {
            // They stay where they are.
        }
        return offHeap;
    }

    void release() {
        account.budget().refund(this, share);
    }
}
