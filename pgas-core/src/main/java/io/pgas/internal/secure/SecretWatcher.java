package io.pgas.internal.secure;

import io.pgas.PgasException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Follows a secret file. It reads the file by its path again and again, which also notices a swapped symbolic link, and does so on a
 * thread of its own, since a file system may hang.
 *
 * <p>Only a file that is certainly whole changes anything. A list shows that by its last line. A plain file does not, and part of a
 * secret would be a weaker one, so a plain file counts only if its secret is accepted already.
 */
final class SecretWatcher implements SecretSource {
    private static final Duration PERIOD = Duration.ofMillis(500);

    private final Path file;
    private volatile Secrets current;
    private volatile @Nullable Thread thread;

    /** What was wrong at the last look, and for how many looks in a row. */
    private String problem = "";

    private long looksWithProblem;

    /** Reads the file, and throws if it is unusable. */
    SecretWatcher(Path file) {
        this.file = file;
        this.current = SecretFile.read(file).secrets();
    }

    /** Starts to follow the file, unless it is something like a pipe, which can be read only once. */
    void start() {
        if (Files.isRegularFile(file)) {
            Thread watcher = Thread.ofPlatform()
                    .name("pgas-secret-watcher")
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(this::run);
            thread = watcher;
            watcher.start();
        }
    }

    @Override
    public Secrets current() {
        return current;
    }

    @Override
    public void close() {
        Thread watcher = thread;
        thread = null;
        if (watcher != null) {
            LockSupport.unpark(watcher);
            try {
                var _ = watcher.join(PERIOD);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Reads the file once. */
    void look() {
        try {
            Secrets found = readWhole();
            problem = "";
            if (!found.equals(current)) {
                current = found;
                log(Level.INFO, file + " has changed: this process now " + found.describe());
            }
        } catch (PgasException unusable) {
            String message = String.valueOf(unusable.getMessage());
            looksWithProblem = message.equals(problem) ? looksWithProblem + 1 : 1;
            problem = message;
            // At the first look it may just be being written.
            if (looksWithProblem == 2) {
                log(Level.WARNING, message + ". Meanwhile this process still " + current.describe());
            }
        }
    }

    private Secrets readWhole() {
        SecretFile found = SecretFile.read(file);
        if (!found.isList() && !current.all().contains(found.secrets().inUse())) {
            throw SecretFile.refuse(
                    file,
                    "now holds another secret, or part of one; restart to use that, or put the old file back and"
                            + " change it without a restart by 'pgas keygen --add'");
        }
        return found.secrets();
    }

    private void run() {
        for (LockSupport.parkNanos(PERIOD.toNanos()); thread != null; LockSupport.parkNanos(PERIOD.toNanos())) {
            // Only closing ends this, and a pending interrupt would make it spin.
            var _ = Thread.interrupted();
            try {
                look();
            } catch (OutOfMemoryError shortage) {
                // The next look may have room.
            }
        }
    }

    private static void log(Level level, String message) {
        System.getLogger("io.pgas").log(level, message);
    }
}
