package io.pgas.stress.service;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Migrates, backs up and restores a large map, each in a JVM with 128 MiB of heap, and prints the processor time that each took. The
 * layer {@code stored} starts this, with the classes of the release of format 1.
 */
class StoredAtScale {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final long MILLIS_A_TICK = 10;

    /** Fills the map, on the release of format 1, and waits to be killed. */
    static final class Filler {
        private Filler() {}

        public static void main(String[] arguments) {
            GlobalMap<Long, String> map = open(Pgas.join());
            LongStream.range(0, Long.parseLong(arguments[0])).forEach(key -> map.set(key, value(key)));
            IO.println("filled");
            IO.readln();
        }

        static GlobalMap<Long, String> open(Pgas pgas) {
            return GlobalMap.open(pgas, "large", Codec.LONG, Codec.STRING);
        }

        static String value(long key) {
            return "value " + key;
        }
    }

    @Test
    void everyEntryArrives() throws IOException {
        for (String entries : System.getProperty("pgas.stored.entries").split(",", -1)) {
            try (Scratch files = Scratch.onDisk()) {
                Path file = files.path().resolve("backup");
                migrateAndBackUp(Long.parseLong(entries), file);
                restoreAndCheck(Long.parseLong(entries), file);
            }
        }
    }

    private static void migrateAndBackUp(long entries, Path file) throws IOException {
        try (Ranks ranks = new Ranks(1, Layout.SHM).env("PGAS_MODE", "service")) {
            Child filler = ranks.program(Filler.class, Long.toString(entries))
                    .classPath(System.getProperty("pgas.release.classes")
                            + File.pathSeparator
                            + Path.of("target", "test-classes"))
                    .optimized()
                    .start(0);
            filler.awaitLine("filled", PATIENCE);
            filler.kill();

            long before = childrenMillis();
            Child rank = command(ranks, "serve").start(0);
            rank.awaitLine("joined", PATIENCE);
            rank.kill();
            report("migrated", entries, before);
            run("backed up", entries, command(ranks, "backup", file.toString()));
        }
    }

    private static void restoreAndCheck(long entries, Path file) throws IOException {
        try (Ranks ranks = new Ranks(2, Layout.SHM).env("PGAS_MODE", "service")) {
            command(ranks, "serve").startAll();
            ranks.awaitLineFromAll("joined");
            run("restored", entries, command(ranks, "restore", file.toString()));
            try (Pgas client = Pgas.join(PgasConfig.builder()
                    .client()
                    .cluster(ranks.cluster())
                    .directory(ranks.heaps().path())
                    .build())) {
                GlobalMap<Long, String> map = Filler.open(client);
                assertEquals(entries, map.size());
                assertEquals(
                        entries,
                        LongStream.range(0, entries)
                                .filter(key -> Filler.value(key).equals(map.get(key)))
                                .count());
            }
        }
    }

    private static Program command(Ranks ranks, String... arguments) {
        return ranks.program(PgasCommand.class, arguments).optimized().jvmOptions("-Xmx128m", "-da");
    }

    private static void run(String done, long entries, Program command) throws IOException {
        long before = childrenMillis();
        Child child = command.startClient(done);
        assertEquals(0, child.awaitExit(PATIENCE), child::transcript);
        report(done, entries, before);
    }

    private static void report(String done, long entries, long before) throws IOException {
        System.out.printf(
                "%,d entries %s in %.1f s of processor time%n", entries, done, (childrenMillis() - before) / 1000.0);
    }

    /** Returns the user and system time of the processes that this one has seen end. */
    private static long childrenMillis() throws IOException {
        String status = Files.readString(Path.of("/proc/self/stat"));
        String[] fields = status.substring(status.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) * MILLIS_A_TICK;
    }
}
