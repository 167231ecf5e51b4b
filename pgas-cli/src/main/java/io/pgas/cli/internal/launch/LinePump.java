package io.pgas.cli.internal.launch;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;

/** Copies one stream of one rank, in whole lines and otherwise byte for byte. */
final class LinePump {
    /** A longer line passes in pieces, so that output without line ends cannot fill the launcher's memory. */
    private static final int MAX_LINE_BYTES = 16 << 20;

    private static final Duration QUIET = Duration.ofSeconds(2);

    /** Takes one or more whole lines. */
    @FunctionalInterface
    interface Sink {
        void accept(byte[] lines, int length);
    }

    private final InputStream source;
    private final Sink sink;
    private final Thread thread;
    private byte[] buffer = new byte[8192];
    private int filled;

    /** When the read in progress began, or zero between reads. */
    private volatile long readingSince;

    LinePump(String name, InputStream source, Sink sink) {
        this.source = source;
        this.sink = sink;
        thread = Thread.ofPlatform().daemon().name(name).unstarted(this::pump);
    }

    void start() {
        thread.start();
    }

    /**
     * Waits, after the rank's exit, until its output has passed, however slow the reader. A process that the rank left
     * running may hold the stream open, so silence ends the wait too.
     */
    void awaitEnd() throws InterruptedException {
        while (!thread.join(QUIET)) {
            long since = readingSince;
            if (since != 0 && System.nanoTime() - since >= QUIET.toNanos()) {
                return;
            }
        }
    }

    private void pump() {
        for (int count = read(); count > 0; count = read()) {
            int scanned = filled;
            filled += count;
            int end = filled;
            while (end > scanned && buffer[end - 1] != '\n') {
                end--;
            }
            if (end > scanned) {
                pass(end);
            } else if (filled == MAX_LINE_BYTES) {
                pass(filled);
            } else if (filled == buffer.length) {
                buffer = Arrays.copyOf(buffer, buffer.length * 2);
            }
        }
        if (filled > 0) {
            // Unfinished, it would run into another rank's line.
            buffer[filled++] = '\n';
            pass(filled);
        }
    }

    private int read() {
        readingSince = System.nanoTime();
        try {
            return source.read(buffer, filled, buffer.length - filled);
        } catch (IOException closed) {
            return -1;
        } finally {
            readingSince = 0;
        }
    }

    private void pass(int length) {
        sink.accept(buffer, length);
        filled -= length;
        System.arraycopy(buffer, length, buffer, 0, filled);
    }
}
