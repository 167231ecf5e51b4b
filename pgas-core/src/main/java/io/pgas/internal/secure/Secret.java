package io.pgas.internal.secure;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pgas.PgasException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.KDF;
import javax.crypto.SecretKey;
import javax.crypto.spec.HKDFParameterSpec;
import org.jspecify.annotations.Nullable;

/** What the members of a cluster share. It is never used as a key itself: each key is derived from it with HKDF-SHA256. */
public final class Secret {
    private static final int GENERATED_BYTES = 32;
    private static final int KEY_BYTES = 32;
    private static final int FINGERPRINT_BYTES = 4;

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

    static Secret random() {
        return new Secret(generate().strip().getBytes(US_ASCII));
    }

    byte[] material() {
        return material.clone();
    }

    /** Returns a name for logs, which tells no more of the secret than a captured handshake does. */
    String fingerprint() {
        byte[] derived =
                deriveKey("Generic", "pgas fingerprint 1", new byte[KEY_BYTES]).getEncoded();
        return HexFormat.of().formatHex(derived, 0, FINGERPRINT_BYTES);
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

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && MessageDigest.isEqual(material, secret.material);
    }

    @Override
    public int hashCode() {
        return material.length;
    }
}
