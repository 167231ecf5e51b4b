package io.pgas.internal.heap;

import io.pgas.PgasException;
import io.pgas.internal.linux.BootClock;
import java.io.IOException;

/** The {@link BootClock}, for structures that store its readings and so must know which boot those belong to. */
public final class Uptime {
    private static final BootClock CLOCK = new BootClock();

    private Uptime() {}

    public static long nanos() {
        return CLOCK.nanos();
    }

    /** Returns a number that differs from host to host and from boot to boot. */
    public static long bootId() {
        try {
            return FileIdentity.boot();
        } catch (IOException failure) {
            throw new PgasException("cannot read the kernel's boot id; mount /proc: " + failure, failure);
        }
    }
}
