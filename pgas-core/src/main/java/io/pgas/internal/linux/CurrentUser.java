package io.pgas.internal.linux;

import io.pgas.PgasException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Who this process runs as. Read from /proc, so that a launcher need not link a foreign function just for this. */
public final class CurrentUser {
    private static final String STATUS = "/proc/self/status";
    private static final String USERS_LINE = "\nUid:";

    private CurrentUser() {}

    /** Returns the effective user id. */
    public static int id() {
        try (InputStream input = new FileInputStream(STATUS)) {
            String status = new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
            // The label, the real id, the effective id and the rest.
            String[] fields = status.substring(status.indexOf(USERS_LINE)).split("\t", 4);
            return Integer.parseUnsignedInt(fields[2]);
        } catch (IOException failure) {
            throw new PgasException("cannot read " + STATUS + "; mount /proc", failure);
        }
    }
}
