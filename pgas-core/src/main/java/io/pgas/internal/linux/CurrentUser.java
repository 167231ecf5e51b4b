package io.pgas.internal.linux;

import io.pgas.PgasException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Who this process runs as. Read from /proc, so that a launcher need not link a foreign function just for this. */
public final class CurrentUser {
    private static final String STATUS = "/proc/self/status";
    private static final String USERS_LINE = "\nUid:";
    private static final String USER_MAP = "/proc/self/uid_map";
    private static final String ALL_USERS = "4294967295";
    private static final int OVERFLOW_ID = 65_534;

    private CurrentUser() {}

    /** Returns the effective user id. */
    public static int id() {
        String status = read(STATUS);
        // The label, the real id, the effective id and the rest.
        String[] fields = status.substring(status.indexOf(USERS_LINE)).split("\t", 4);
        return Integer.parseUnsignedInt(fields[2]);
    }

    /** Tells whether the kernel also shows this id for all the users that have none in this user namespace. */
    public static boolean standsForUnmappedUsers(int id) {
        return id == OVERFLOW_ID
                && new File(USER_MAP).exists()
                && !read(USER_MAP).contains(ALL_USERS);
    }

    private static String read(String file) {
        try (InputStream input = new FileInputStream(file)) {
            return new String(input.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException failure) {
            throw new PgasException("cannot read " + file + "; mount /proc", failure);
        }
    }
}
