package io.pgas.cli.internal.service;

import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Syntax;
import io.pgas.cli.internal.syntax.UsageException;
import io.pgas.collections.internal.backup.Totals;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Locale;

/** What {@code backup} and {@code restore} say alike. */
final class BackupFiles {
    private BackupFiles() {}

    static Syntax addOptions(Syntax syntax) {
        return ServiceOptions.addTo(syntax).option("--timeout TIME", "How long to wait for a rank (default: 5s).");
    }

    static Path operand(Arguments arguments) {
        UsageException.unless(
                !arguments.operands().isEmpty()
                        && !arguments.operands().getFirst().isEmpty(),
                "no FILE is given");
        return Path.of(arguments.operands().getFirst());
    }

    static String describe(Totals totals) {
        return count(totals.structures(), "structure") + " with " + count(totals.items(), "item");
    }

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** The JDK's commonest file exceptions give a path and no cause. */
    static String cause(IOException failure) {
        return switch (failure) {
            case AccessDeniedException _ -> "permission denied";
            case NoSuchFileException _ -> "no such file or directory";
            case NotDirectoryException _ -> "not a directory";
            case FileSystemException other when other.getReason() != null -> other.getReason();
            default -> String.valueOf(failure.getMessage());
        };
    }
}
