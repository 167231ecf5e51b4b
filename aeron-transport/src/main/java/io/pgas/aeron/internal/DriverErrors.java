package io.pgas.aeron.internal;

import io.pgas.PgasException;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import org.agrona.ErrorHandler;

/** Takes the place of Aeron's error log and handlers, which print when the log is full and may exit the JVM. */
final class DriverErrors implements ErrorHandler {
    private static final long WARNING_PERIOD = TimeUnit.MINUTES.toNanos(1);

    private long nextWarning = System.nanoTime();

    /** Looked up on use, because starting the JDK's logging costs more than starting the driver. */
    static System.Logger logger() {
        return System.getLogger("io.pgas.aeron");
    }

    /** Warns of what an operator must mend. The rest is stray datagrams and passing faults, which the protocol rides out. */
    @Override
    public void onError(Throwable error) {
        long now = System.nanoTime();
        if (error instanceof PgasException && now - nextWarning >= 0) {
            nextWarning = now + WARNING_PERIOD;
            logger().log(Level.WARNING, error.getMessage());
        } else {
            logger().log(Level.DEBUG, "Aeron reported an error", error);
        }
    }
}
