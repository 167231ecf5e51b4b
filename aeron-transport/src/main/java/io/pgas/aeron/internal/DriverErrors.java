package io.pgas.aeron.internal;

import io.pgas.PgasException;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.agrona.ErrorHandler;

/** Takes the place of Aeron's error log and handlers, which print when the log is full and may exit the JVM. */
final class DriverErrors implements ErrorHandler {
    private static final long WARNING_PERIOD = TimeUnit.MINUTES.toNanos(1);

    /** While the lack of room lasts, links and peers try again well within this time. */
    private static final long SHORTAGE_MEMORY = TimeUnit.SECONDS.toNanos(2);

    private long nextWarning = System.nanoTime();
    private String shortage = "";
    private long lastShortage;

    /** Looked up on use, because starting the JDK's logging costs more than starting the driver. */
    static System.Logger logger() {
        return System.getLogger("io.pgas.aeron");
    }

    /** Describes a recent failure to make a log; empty if there was none. */
    String shortage() {
        if (!shortage.isEmpty() && System.nanoTime() - lastShortage > SHORTAGE_MEMORY) {
            shortage = "";
        }
        return shortage;
    }

    /** Warns of what an operator must mend. The rest is stray datagrams and passing faults, which the protocol rides out. */
    @Override
    public void onError(Throwable error) {
        long now = System.nanoTime();
        if (error instanceof PgasException) {
            shortage = String.valueOf(error.getMessage());
            lastShortage = now;
        }
        if (error instanceof PgasException && now - nextWarning >= 0) {
            nextWarning = now + WARNING_PERIOD;
            logger().log(Level.WARNING, error.getMessage());
        } else {
            logger().log(Level.DEBUG, "Aeron reported an error", error);
        }
    }
}
