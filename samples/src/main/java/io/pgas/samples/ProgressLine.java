package io.pgas.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Keeps a rising count on one line of standard error, if that leads to a terminal. */
final class ProgressLine implements AutoCloseable {
    private static final long PERIOD_MILLIS = 500;

    /** The launcher passes on only whole lines, so each one moves up and replaces the last. */
    private static final String ERASE_LAST_LINE = "\033[F\033[K";

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final LongSupplier count;
    private final String unit;
    private final boolean visible;
    private String prefix = "";

    private ProgressLine(boolean visible, LongSupplier count, String unit) {
        this.visible = visible;
        this.count = count;
        this.unit = unit;
    }

    static ProgressLine start(boolean wanted, LongSupplier count, String unit) {
        var line = new ProgressLine(wanted && leadsToTerminal(), count, unit);
        if (line.visible) {
            var _ = line.timer.scheduleWithFixedDelay(line::show, 0, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
        }
        return line;
    }

    @Override
    public void close() {
        timer.close();
        if (visible) {
            show();
        }
    }

    private void show() {
        System.err.println(prefix + String.format("%,d %s", count.getAsLong(), unit));
        prefix = ERASE_LAST_LINE;
    }

    /** Under {@code pgas run}, standard error is a pipe to another JVM, which copies it to its own. */
    private static boolean leadsToTerminal() {
        ProcessHandle self = ProcessHandle.current();
        ProcessHandle writer = self.parent()
                .filter(parent -> parent.info().command().equals(self.info().command()))
                .orElse(self);
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/" + writer.pid() + "/fd/2"))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException closed) {
            return false;
        }
    }
}
