package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.collections.ClusterUsage;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalCounter;
import io.pgas.collections.GlobalLock;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.testing.Child;
import io.pgas.testing.Installation;
import io.pgas.testing.Scratch;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code dump} and {@code destroy}, on a service whose one rank is this JVM. */
@Tag("processes")
class StructureCommandsTest {
    private static final String SMALL_HEAP = " -Xmx24m";

    @AutoClose
    private final Service service = new Service();

    private final Pgas pgas = service.rank;

    @Test
    void aDumpIsInUtf8WhateverTheLocale() {
        GlobalMap.builder(pgas, "menu", Codec.STRING, Codec.LONG)
                .maximumBytes(16 << 20)
                .open()
                .put("caf\u00e9\n", Long.MAX_VALUE);
        ProcessBuilder dump = command("dump", "menu");
        dump.environment().put("LC_ALL", "C");
        assertEquals(List.of("{\"key\":\"caf\u00e9\\n\",\"value\":9223372036854775807}"), Installation.outputOf(dump));
        assertFails(command("dump", "menu").redirectOutput(new File("/dev/full")), "cannot write the dump");
    }

    @Test
    void aDumpStreamsEndsQuietlyAtAClosedPipeAndFailsIfItIsCutShort() throws Exception {
        GlobalQueue<String> queue = GlobalQueue.open(pgas, "long", Codec.STRING);
        int count = 4000;
        IntStream.range(0, count).forEach(index -> queue.add(index + "x".repeat(10_000)));
        ProcessBuilder dump = command("dump", "long");
        dump.environment().merge("JAVA_OPTS", SMALL_HEAP, String::concat);

        assertEquals(
                "0 ", outcome(dump, lines -> assertEquals(count, lines.lines().count())));
        assertEquals("0 ", outcome(dump, lines -> assertTrue(lines.readLine().startsWith("{\"value\":\"0xx"))));
        String cutShort = outcome(dump, lines -> {
            assertNotNull(lines.readLine());
            queue.destroy();
            assertTrue(lines.lines().allMatch(line -> line.endsWith("x\"}")));
        });
        assertTrue(cutShort.startsWith("1 pgas: the dump of the queue \"long\" is incomplete"), cutShort);
    }

    @Test
    void destroyRemovesOneStructureAndAnUnknownNameCreatesNothing() {
        GlobalCounter counter = GlobalCounter.open(pgas, "visits");
        GlobalQueue.open(pgas, "orders", Codec.LONG);
        assertFails(command("destroy", "Vists"), "there is no structure \"Vists\"; did you mean \"visits\"?");
        assertEquals(List.of("destroyed the counter \"visits\""), Installation.outputOf(command("destroy", "visits")));
        assertThrows(IllegalStateException.class, counter::get);
        assertFails(command("dump", "visits"), "there is no structure \"visits\"; 'pgas status' lists");
        assertEquals(
                List.of("orders"),
                ClusterUsage.of(pgas).structures().stream()
                        .map(ClusterUsage.Structure::name)
                        .toList());
    }

    @Test
    void aLockIsDestroyedOnlyOnceItsHolderHasLostIt() {
        GlobalLock lock = GlobalLock.open(pgas, "leader");
        lock.lock();
        Installation.outputOf(command("destroy", "leader"));
        assertFalse(lock.isHeldByCurrentThread());
    }

    private ProcessBuilder command(String name, String structure) {
        return Installation.command(name, "--dir", service.scratch.path().toString(), structure);
    }

    private static void assertFails(ProcessBuilder command, String message) {
        try (Child child = Child.start("pgas", command)) {
            assertEquals(1, child.awaitExit(), child::transcript);
            assertTrue(child.errors().contains(message), child::transcript);
        }
    }

    /** Returns the exit status and the errors, after the reader has returned and closed the pipe. */
    private static String outcome(ProcessBuilder command, Reader reader) throws IOException, InterruptedException {
        Process process = command.start();
        try {
            try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
                reader.read(lines);
            }
            String errors = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
            return process.waitFor() + " " + errors;
        } finally {
            process.destroyForcibly();
        }
    }

    private interface Reader {
        void read(BufferedReader lines) throws IOException;
    }

    private static final class Service implements AutoCloseable {
        final Scratch scratch = Scratch.inSharedMemory();
        final Pgas rank = Pgas.join(PgasConfig.builder()
                .mode(PgasConfig.Mode.SERVICE)
                .cluster("shop")
                .directory(scratch.path())
                .build());

        @Override
        public void close() {
            try (scratch) {
                rank.close();
            }
        }
    }
}
