package io.pgas.cli.internal.service;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Keeps a rising count on one line of standard error, if that is a terminal. Closing it clears the line. */
final class ProgressMeter implements AutoCloseable {
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final String CLEAR_LINE = "\r\033[K";

    private final boolean visible = isTerminal();
    private final String activity;
    private final long total;
    private long shownAt = System.nanoTime() - PERIOD_NANOS;

    /** Takes the number of items that there are, or 0 if that is unknown. */
    ProgressMeter(String activity, long total) {
        this.activity = activity;
        this.total = total;
        show(0);
    }

    void show(long items) {
        if (visible && System.nanoTime() - shownAt >= PERIOD_NANOS) {
            shownAt = System.nanoTime();
            String share = total == 0 ? "" : String.format(Locale.ROOT, " of %,d (%d%%)", total, 100 * items / total);
            System.err.print(String.format(Locale.ROOT, "%s%s: %,d items%s", CLEAR_LINE, activity, items, share));
            System.err.flush();
        }
    }

    @Override
    public void close() {
        if (visible) {
            System.err.print(CLEAR_LINE);
            System.err.flush();
        }
    }

    /** The JDK's console tells only of standard input and output. */
    private static boolean isTerminal() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString().matches("/dev/(pts/|tty).*");
        } catch (IOException closed) {
            return false;
        }
    }
}
