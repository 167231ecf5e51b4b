package io.pgas.cli.internal.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.PgasException;
import java.io.IOException;
import java.io.InputStream;

/** Text that is packed in the command's jars. */
public final class Resources {
    private Resources() {}

    /** Returns the resource with this absolute name. */
    public static String text(String name) {
        try (InputStream stream = Resources.class.getResourceAsStream(name)) {
            if (stream == null) {
                throw new PgasException("the installation is incomplete: it lacks " + name);
            }
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new PgasException("cannot read " + name + ": " + failure, failure);
        }
    }
}
