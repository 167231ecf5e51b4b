package io.pgas.internal.secure;

import io.pgas.internal.wire.Wire;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.util.UUID;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Encrypts or decrypts the frames of one link under one key, with AES-256-GCM.
 *
 * <pre>
 * SEALED  type (u8), handle of the key (i64), counter (i64), ciphertext, tag (16)
 * </pre>
 *
 * The counter is the nonce and the handle selects the key, so changing either fails the tag.
 *
 * <p>Setting the cipher up for a nonce takes about as long as a short frame does, so that can be done beforehand.
 */
final class FrameCipher {
    static final byte SEALED = 0x53;
    static final int HEADER_BYTES = 1 + 2 * Long.BYTES;

    private static final int TAG_BYTES = 16;
    static final int OVERHEAD_BYTES = HEADER_BYTES + TAG_BYTES;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long handle;
    private final SecretKey key;
    private final Cipher cipher;
    private final ByteBuffer nonce = Wire.allocate(12);

    /** The counter that the cipher is set up for, and has yet to be used with; 0, which no frame has, if none. */
    private long prepared;

    FrameCipher(UUID receiverNonce, SecretKey key) {
        this.handle = handleOf(receiverNonce);
        this.key = key;
        try {
            this.cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException failure) {
            throw Secret.unavailable(failure);
        }
    }

    static long handleOf(UUID receiverNonce) {
        return receiverNonce.getMostSignificantBits();
    }

    static long handleIn(byte[] sealed, int offset) {
        return (long) LONGS.get(sealed, offset + 1);
    }

    static long counterIn(byte[] sealed, int offset) {
        return (long) LONGS.get(sealed, offset + 1 + Long.BYTES);
    }

    void prepareToSeal(long counter) {
        prepare(Cipher.ENCRYPT_MODE, counter);
    }

    void prepareToOpen(long counter) {
        prepare(Cipher.DECRYPT_MODE, counter);
    }

    /** Writes a sealed frame at the start of {@code sealed} and returns its length. No counter may be used twice. */
    int seal(long counter, byte[] bytes, int offset, int length, ByteBuffer sealed) {
        assert counter != 0 : "0 stands for a cipher that is not prepared";
        sealed.clear().put(SEALED).putLong(handle).putLong(counter);
        try {
            start(Cipher.ENCRYPT_MODE, counter);
            return HEADER_BYTES + cipher.doFinal(bytes, offset, length, sealed.array(), HEADER_BYTES);
        } catch (GeneralSecurityException failure) {
            throw Secret.unavailable(failure);
        }
    }

    /** Decrypts a whole sealed frame into {@code plain} and returns its length, or -1 if it was not sealed with this key. */
    int open(long counter, byte[] bytes, int offset, int length, byte[] plain) {
        try {
            start(Cipher.DECRYPT_MODE, counter);
            return cipher.doFinal(bytes, offset + HEADER_BYTES, length - HEADER_BYTES, plain, 0);
        } catch (AEADBadTagException forged) {
            return -1;
        } catch (GeneralSecurityException failure) {
            throw Secret.unavailable(failure);
        }
    }

    private void start(int mode, long counter) {
        prepare(mode, counter);
        prepared = 0;
    }

    /** An instance works in one mode all its life, so the counter alone tells whether the cipher is ready. */
    private void prepare(int mode, long counter) {
        if (prepared != counter) {
            try {
                byte[] vector = nonce.putLong(0, counter).array();
                cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, vector));
                // The JDK puts off deriving the hash key and the counter blocks until it is first asked something.
                var _ = cipher.getOutputSize(0);
            } catch (GeneralSecurityException failure) {
                throw Secret.unavailable(failure);
            }
            prepared = counter;
        }
    }
}
