package io.pgas.stress.soak.replicated;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/**
 * Faults that the soak must catch. Each is a change to one production source file, which is compiled into a scratch directory at the
 * head of the members' class path. So the product has no switch for any of them.
 */
enum Sabotage {
    /** A primary answers a write without waiting for its backups. */
    EARLY_ACKNOWLEDGEMENT(
            "pgas-replication/src/main/java/io/pgas/replication/internal/protocol/Calls.java",
            "new Held(copy.log().last(),",
            "new Held(needsLease ? copy.log().last() : 0,"),
    /** A mapped reader never finds that a lease has run out. */
    READ_WITHOUT_LEASE(
            "pgas-core/src/main/java/io/pgas/internal/ordered/CopyHeader.java",
            "clock.getAsLong() < lease",
            "NO_LEASE < lease"),
    /** A primary runs a call that comes again, in place of repeating its answer. */
    RETRY_WITHOUT_DEDUPLICATION(
            "pgas-replication/src/main/java/io/pgas/replication/internal/protocol/Calls.java",
            "hold(true, responder, session.answer(call.sequence()));",
            "run(call, session, responder, now);"),
    /** A lock's holder goes on relying on a lease that it could not renew. */
    LOCK_KEPT_PAST_ITS_LEASE(
            "pgas-collections/src/main/java/io/pgas/collections/internal/lock/Lease.java",
            "start + lengthNanos - lengthNanos / 10 - now",
            "start + 10 * lengthNanos - now"),
    /** A read that should renew its entry is answered as if it had. */
    READ_WITHOUT_RENEWAL(
            "pgas-collections/src/main/java/io/pgas/collections/internal/partition/Expiry.java",
            "|| time(expiry) >= Math.min(",
            "|| NEVER >= Math.min("),
    /** A subscriber that has fallen behind skips part of what it reads. */
    BACKLOG_SKIPPED(
            "pgas-collections/src/main/java/io/pgas/collections/internal/events/Follower.java",
            "batch.events().forEach(",
            "batch.events().stream().limit(2).forEach(");

    private final String file;
    private final String right;
    private final String wrong;

    Sabotage(String file, String right, String wrong) {
        this.file = file;
        this.right = right;
        this.wrong = wrong;
    }

    /** Compiles the broken class into a directory, and returns a class path on which it hides the real one. */
    String plantIn(Path directory) throws IOException {
        Path original = Path.of("..", file);
        String source = Files.readString(original);
        assertTrue(
                source.contains(right) && source.indexOf(right) == source.lastIndexOf(right),
                () -> file + " must have this once, or " + this + " be brought up to date: " + right);
        Path broken = Files.writeString(directory.resolve(original.getFileName()), source.replace(right, wrong));
        String classPath = System.getProperty("java.class.path");
        String[] arguments = {"-proc:none", "-cp", classPath, "-d", directory.toString(), broken.toString()};
        assertEquals(0, ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments));
        return directory + File.pathSeparator + classPath;
    }
}
