package io.pgas.cli.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.internal.secure.Secret;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Makes a secret. */
final class KeygenCommand implements Command {
    @Override
    public Syntax syntax() {
        return new Syntax("pgas keygen", "Writes a new secret for PGAS_SECRET_FILE.")
                .operand(
                        "[FILE]",
                        "A new file, which only you can read. Without one, the secret goes to standard output.");
    }

    @Override
    public int run(Arguments arguments) {
        String secret = Secret.generate();
        if (arguments.operands().isEmpty()) {
            System.out.print(secret);
            return 0;
        }
        Path file = Path.of(arguments.operands().getFirst());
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
        return 0;
    }
}
