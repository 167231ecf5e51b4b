package io.pgas.cli.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.PgasException;
import io.pgas.internal.secure.Secret;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Makes a secret. */
@Command(name = "keygen", description = "Writes a new secret for PGAS_SECRET_FILE.")
final class KeygenCommand implements Runnable {
    @Parameters(
            arity = "0..1",
            paramLabel = "FILE",
            description = "A new file, which only you can read. Without one, the secret goes to standard output.")
    private @Nullable Path file;

    @Override
    public void run() {
        String secret = Secret.generate();
        if (file == null) {
            System.out.print(secret);
            return;
        }
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(CREATE_NEW, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            channel.write(ByteBuffer.wrap(secret.getBytes(US_ASCII)));
            channel.force(true);
        } catch (FileAlreadyExistsException exists) {
            throw new PgasException(
                    file + " exists, and a cluster may depend on it; remove it first, or name another file", exists);
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot write " + file + " (" + failure + "); name a file in a directory that you can write to",
                    failure);
        }
    }
}
