package io.pgas.cli.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.PgasException;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.internal.secure.Secret;
import io.pgas.internal.secure.SecretFile;
import io.pgas.internal.secure.Secrets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Makes a secret, or takes a secret file through one step of a change. */
final class KeygenCommand implements Command {
    private static final String ADD = "--add";
    private static final String SWITCH = "--switch";
    private static final String DROP = "--drop";

    @Override
    public Syntax syntax() {
        return new Syntax(
                        "pgas keygen",
                        "Writes a new secret for PGAS_SECRET_FILE, or changes one with no outage.",
                        "To change it, take the three steps in order, and copy FILE to every host after each.")
                .option(ADD, "Step 1: adds a new secret to FILE, which is accepted and not yet used.")
                .option(SWITCH, "Step 2: uses the new secret, and still accepts the old.")
                .option(DROP, "Step 3: removes the old secret.")
                .operand(
                        "[FILE]",
                        "A new file, which only you can read. Without one, the secret goes to standard output.");
    }

    @Override
    public int run(Arguments arguments) {
        List<String> steps = Stream.of(ADD, SWITCH, DROP).filter(arguments::has).toList();
        if (steps.size() > 1) {
            throw new UsageException("take one step at a time, and copy the file to every host after each");
        }
        if (arguments.operands().isEmpty()) {
            if (!steps.isEmpty()) {
                throw new UsageException(steps.getFirst() + " changes a secret file; name it");
            }
            System.out.print(Secret.generate());
            return 0;
        }
        Path file = Path.of(arguments.operands().getFirst());
        try {
            if (steps.isEmpty()) {
                create(file, Secret.generate());
            } else {
                Secrets changed = afterStep(steps.getFirst(), file);
                replace(file.toRealPath(), SecretFile.format(changed));
                System.out.println(file + " now " + changed.describe() + "; copy it to every host");
            }
        } catch (FileAlreadyExistsException exists) {
            throw new PgasException(
                    file
                            + " exists, and a cluster may depend on it; remove it first, name another file, or change it with "
                            + ADD,
                    exists);
        } catch (IOException failure) {
            throw new PgasException(
                    "cannot write " + file + " (" + failure + "); name a file in a directory that you can write to",
                    failure);
        }
        return 0;
    }

    private static Secrets afterStep(String step, Path file) {
        Secrets secrets = SecretFile.read(file).secrets();
        boolean isChanging = secrets.all().size() > 1;
        if (!isChanging && !step.equals(ADD)) {
            throw new PgasException(file + " holds one secret only; start a change with " + ADD);
        }
        boolean hasSwitched = secrets.equals(secrets.usingNewest());
        if (isChanging && (step.equals(ADD) || (step.equals(DROP) && !hasSwitched))) {
            throw new PgasException(
                    file + " is in the middle of a change, whose next step is " + (hasSwitched ? DROP : SWITCH));
        }
        return switch (step) {
            case ADD -> secrets.withNewSecret();
            case SWITCH -> secrets.usingNewest();
            default -> secrets.withoutUnused();
        };
    }

    /** Swaps in a whole new file, which the same users can read. */
    private static void replace(Path file, String contents) throws IOException {
        PosixFileAttributes old = Files.readAttributes(file, PosixFileAttributes.class);
        Path unfinished = file.resolveSibling(".pgas-secret-" + UUID.randomUUID());
        try {
            create(unfinished, contents);
            PosixFileAttributeView view = Files.getFileAttributeView(unfinished, PosixFileAttributeView.class);
            view.setOwner(old.owner());
            view.setGroup(old.group());
            view.setPermissions(old.permissions());
            Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(unfinished);
        }
    }

    private static void create(Path file, String contents) throws IOException {
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(CREATE_NEW, WRITE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
            for (ByteBuffer left = ByteBuffer.wrap(contents.getBytes(US_ASCII)); left.hasRemaining(); ) {
                channel.write(left);
            }
            channel.force(true);
        }
    }
}
