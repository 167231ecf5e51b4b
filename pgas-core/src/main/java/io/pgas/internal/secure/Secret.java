package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pgas.PgasException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.HKDFParameterSpec;

/** What the members of a cluster share. It is never used as a key itself: each key is derived from it with HKDF-SHA256. */
public final class Secret {
    private static final int GENERATED_BYTES = 32;
    private static final int FEWEST_BYTES = 24;
    private static final int MOST_BYTES = 4096;
    private static final int KEY_BYTES = 32;
    private static final byte[] UTF8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final byte[] material;

    Secret(byte[] material) {
        this.material = material.clone();
    }

    /** Returns the contents of a new secret file. */
    public static String generate() {
        byte[] bytes = new byte[GENERATED_BYTES];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes) + "\n";
    }

    /** Reads a secret file. What editors add changes nothing: white space at either end, and a UTF-8 byte order mark. */
    public static Secret read(Path file) {
        byte[] bytes;
        try (InputStream input = Files.newInputStream(file)) {
            bytes = input.readNBytes(MOST_BYTES + 1);
        } catch (NoSuchFileException missing) {
            throw refuse(file, "does not exist; write one with 'pgas keygen FILE' and copy it to every host");
        } catch (AccessDeniedException denied) {
            throw refuse(file, "may not be read by this user; change its owner or its permissions");
        } catch (IOException failure) {
            throw refuse(file, "cannot be read (" + failure.getMessage() + "); name a file written by 'pgas keygen'");
        }
        if (bytes.length > MOST_BYTES) {
            throw refuse(file, "has more than " + MOST_BYTES + " bytes; name a file written by 'pgas keygen'");
        }
        if (isUtf16(bytes)) {
            throw refuse(file, "was saved as UTF-16, which makes it another secret; save it as UTF-8");
        }
        int start = Arrays.equals(bytes, 0, Math.min(bytes.length, 3), UTF8_MARK, 0, 3) ? 3 : 0;
        int end = bytes.length;
        while (start < end && isBlank(bytes[start])) {
            start++;
        }
        while (start < end && isBlank(bytes[end - 1])) {
            end--;
        }
        if (end - start < FEWEST_BYTES) {
            throw refuse(
                    file,
                    "holds " + (end - start) + " bytes, and a secret needs " + FEWEST_BYTES
                            + " or more; write one with 'pgas keygen FILE'");
        }
        return new Secret(Arrays.copyOfRange(bytes, start, end));
    }

    SecretKey deriveKey(String algorithm, String purpose, byte[] salt) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveKey(
                            algorithm,
                            HKDFParameterSpec.ofExtract()
                                    .addIKM(material)
                                    .addSalt(salt)
                                    .thenExpand(purpose.getBytes(US_ASCII), KEY_BYTES));
        } catch (GeneralSecurityException failure) {
            throw unavailable(failure);
        }
    }

    static PgasException unavailable(GeneralSecurityException failure) {
        return new PgasException(
                "PGAS_SECRET_FILE needs the JDK's HKDF-SHA256, HmacSHA256 and AES-GCM: " + failure.getMessage(),
                failure);
    }

    @Override
    public String toString() {
        return "(secret)";
    }

    /** Tells text in which every other byte is zero, which random bytes of this length never are. */
    private static boolean isUtf16(byte[] bytes) {
        int zeros = 0;
        for (byte each : bytes) {
            zeros += each == 0 ? 1 : 0;
        }
        return zeros > 0 && zeros >= bytes.length / 2 - 1;
    }

    private static boolean isBlank(byte each) {
        return each == ' ' || each == '\t' || each == '\r' || each == '\n';
    }

    private static PgasException refuse(Path file, String reason) {
        return new PgasException("PGAS_SECRET_FILE is " + file + ", which " + reason);
    }
}
