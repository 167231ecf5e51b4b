package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
    @TempDir
    Path directory;

    @Test
    void whatEditorsAddChangesNothing() throws IOException {
        String secret = Secret.generate().strip();
        for (String saved : new String[] {secret + "\n", secret + "\r\n", "\uFEFF" + secret + " \n\n", "\n" + secret}) {
            assertEquals(key(secret), key(saved));
        }
        assertNotEquals(key(secret), key(Secret.generate()));
    }

    @Test
    void anUnusableFileIsRefusedWithItsCause() throws IOException {
        assertRefused(directory.resolve("missing"), "does not exist");
        assertRefused(directory, "cannot be read");
        assertRefused(Files.writeString(directory.resolve("empty"), "\n"), "holds 0 bytes");
        assertRefused(Files.writeString(directory.resolve("short"), "hunter2"), "holds 7 bytes");
        assertRefused(Files.writeString(directory.resolve("long"), "x".repeat(5000)), "more than 4096");
        assertRefused(Files.writeString(directory.resolve("wide"), Secret.generate(), UTF_16), "UTF-16");
    }

    private static void assertRefused(Path file, String cause) {
        String message =
                assertThrows(PgasException.class, () -> Secret.read(file)).getMessage();
        assertTrue(message.contains("PGAS_SECRET_FILE is " + file) && message.contains(cause), message);
    }

    private String key(String contents) throws IOException {
        Secret secret = Secret.read(Files.writeString(directory.resolve("secret"), contents));
        return HexFormat.of()
                .formatHex(secret.deriveKey("AES", "test", new byte[16]).getEncoded());
    }
}
