package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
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

    @Test
    void aPlainFileIsOneSecretWhateverItHoldsAndKeepsItsMeaningInAList() throws IOException {
        byte[] binary = new byte[4096];
        new Random(1).nextBytes(binary);
        binary[0] = binary[4095] = 1;
        String twoLines = Secret.generate() + Secret.generate().strip();
        for (byte[] bytes : List.of(binary, twoLines.getBytes(UTF_8), ("base64:" + "A".repeat(40)).getBytes(UTF_8))) {
            Secrets plain = SecretFile.read(Files.write(directory.resolve("plain"), bytes))
                    .secrets();
            assertEquals(Secrets.of(new Secret(bytes)), plain);
            Secrets changing = plain.withNewSecret().usingNewest();
            assertEquals(
                    changing,
                    SecretFile.read(write(SecretFile.format(changing))).secrets());
        }
    }

    @Test
    void aListMayBeEditedAndASlipInItIsRefused() throws IOException {
        Secrets secrets = Secrets.of(Secret.random()).withNewSecret();
        String list = SecretFile.format(secrets);
        String edited = "\uFEFF# caf\u00e9\n\n" + list.replace("\n", " \r\n\t").replace("use ", "use \t");
        assertEquals(secrets, SecretFile.read(write(edited)).secrets());
        assertRefused(write("title\n" + list), "does not start with");
        assertRefused(write(list.replace("secrets 1", "secrets 2")), "does not start with");
        assertRefused(write(list.replace("accept", "except")), "in line 3");
        assertRefused(write(list.replace("accept", "use")), "2 'use' lines");
        assertRefused(write(list.replace("use", "accept")), "0 'use' lines");
        assertRefused(write(list.replace("end", "accept hunter2\nend")), "holds 7 bytes in line 4");
        assertRefused(write(list.replace("end", "accept base64:?\nend")), "malformed base64");
    }

    @Test
    void aRunningProcessTakesNoPartOfAFileAndNoMissingOne() throws IOException {
        String plain = Secret.generate();
        Path file = write(plain);
        SecretWatcher watcher = new SecretWatcher(file);
        Secrets first = watcher.current();
        Secrets added = first.withNewSecret();
        Secrets switched = added.usingNewest();
        for (Secrets next : List.of(first, added, switched, switched.withoutUnused())) {
            Secrets before = watcher.current();
            String whole = (next.equals(first) ? plain : SecretFile.format(next)).strip();
            Files.delete(file);
            for (int length = 0; length <= whole.length(); length++) {
                watcher.look();
                assertEquals(before, watcher.current());
                write(whole.substring(0, length));
            }
            watcher.look();
            assertEquals(next, watcher.current());
        }
        write(plain);
        watcher.look();
        assertEquals(switched.withoutUnused(), watcher.current());
    }

    private Path write(String contents) throws IOException {
        return Files.writeString(directory.resolve("secret"), contents);
    }

    private static void assertRefused(Path file, String cause) {
        String message =
                assertThrows(PgasException.class, () -> SecretFile.read(file)).getMessage();
        assertTrue(message.contains("PGAS_SECRET_FILE is " + file) && message.contains(cause), message);
    }

    private String key(String contents) throws IOException {
        Secret secret = SecretFile.read(write(contents)).secrets().inUse();
        return HexFormat.of()
                .formatHex(secret.deriveKey("AES", "test", new byte[16]).getEncoded());
    }
}
