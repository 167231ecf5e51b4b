package io.pgas.aeron.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Puts the progress thread to sleep until one of the driver's sockets is readable or a timer is due.
 *
 * <p>No wake-up is lost: a waker writes {@code woken} or {@code due} and then reads {@code asleep}, and the sleeper writes
 * {@code asleep} and then reads those two, so at least one of them sees the other.
 */
final class Sleeper implements AutoCloseable {
    /** Work that is due no sooner than this never has to wake the sleeper. */
    static final long LONGEST_SLEEP = TimeUnit.SECONDS.toNanos(1);

    /** What a socket receives. */
    enum Traffic {
        DATA,
        FEEDBACK
    }

    private final Selector selector;
    private final Consumer<SelectionKey> onReadable = this::noteFeedback;
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean asleep;
    private volatile long due = System.nanoTime();
    private volatile long lastLook = due;
    private volatile boolean sawFeedback;
    private boolean socketClosed;

    Sleeper() throws IOException {
        selector = Selector.open();
    }

    void watch(DatagramChannel socket, Traffic traffic) {
        try {
            socket.register(selector, SelectionKey.OP_READ, traffic);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void onSocketClosed() {
        socketClosed = true;
    }

    /** Sets when the next timer is due. Only the progress thread calls it. */
    void reset(long time) {
        due = time;
        if (socketClosed) {
            // A closed socket keeps its port until the selector next runs, which under load may be never.
            socketClosed = false;
            select(0);
        }
    }

    /** Returns when a sleep last ended, having looked at every socket. */
    long lastLook() {
        return lastLook;
    }

    /** Tells whether a look has found feedback that is still to be read. If a race hides some, the next look finds it. */
    boolean sawFeedback() {
        return sawFeedback;
    }

    void onReadingFeedback() {
        if (sawFeedback) {
            sawFeedback = false;
        }
    }

    boolean isDue(long now) {
        return now - due >= 0;
    }

    /** Brings the next timer forward to {@code time}, if it is later than that. */
    void dueBy(long time) {
        if (time - due < 0) {
            due = time;
            endSelect();
        }
    }

    void sleep(long nanos) {
        asleep = true;
        long wait = Math.min(nanos, due - System.nanoTime());
        if (wait > 0 && !woken.get()) {
            select(Math.ceilDiv(wait, TimeUnit.MILLISECONDS.toNanos(1)));
            lastLook = System.nanoTime();
        }
        asleep = false;
        var _ = woken.getAndSet(false); // Reading the flag orders the waker's writes before the caller's reads.
    }

    void wake() {
        woken.set(true);
        endSelect();
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }

    private void noteFeedback(SelectionKey readable) {
        if (readable.attachment() == Traffic.FEEDBACK) {
            sawFeedback = true;
        }
    }

    private void endSelect() {
        if (asleep) {
            selector.wakeup();
        }
    }

    private void select(long millis) {
        try {
            if (millis == 0) {
                selector.selectNow(onReadable);
            } else {
                selector.select(onReadable, millis);
            }
        } catch (ClosedSelectorException _) {
            // Closing may overlap a sleep, and ends it.
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
