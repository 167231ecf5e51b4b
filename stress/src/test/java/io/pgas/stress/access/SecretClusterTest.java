package io.pgas.stress.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.secure.Secret;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two ranks of a job, each behind a relay that plays the untrusted network. */
@Tag("processes")
class SecretClusterTest {
    private static final String VALUE = "the-stored-value-that-nobody-else-may-see";
    private static final int AERON_HEADER = 32;
    private static final byte SEALED = 0x53;

    @TempDir
    Path directory;

    private final Ranks ranks = new Ranks(2, Layout.AERON);
    private final List<Relay> relays = List.of(new Relay(), new Relay());
    private long added;

    SecretClusterTest() throws IOException {}

    @AfterEach
    void stop() {
        ranks.close();
        relays.forEach(Relay::close);
    }

    @Test
    void aCaptureShowsTheValueOnlyWithoutASecret() {
        start();
        assertStillServing();
        assertTrue(relays.stream().allMatch(SecretClusterTest::showsValue));
    }

    @Test
    @Tag("slow")
    void strangersForgeriesReplaysAndGarbageAreRefusedAndCountedWhileTheClusterServes() throws IOException {
        ranks.env("PGAS_SECRET_FILE", secretFile("ours").toString());
        start();
        assertStillServing();

        assertStrangerRefused(secretFile("theirs"));
        assertStrangerRefused(null);
        assertMeddlingRefused(datagram -> datagram[AERON_HEADER + 20] ^= 1);
        Map<Integer, byte[]> earlier = new HashMap<>();
        assertMeddlingRefused(datagram -> {
            // Keeps Aeron's header, so that the old frame gets past Aeron's own check for duplicates.
            byte[] old = earlier.computeIfAbsent(datagram.length, _ -> firstCaptured(datagram.length));
            System.arraycopy(old, AERON_HEADER, datagram, AERON_HEADER, old.length - AERON_HEADER);
        });
        assertGarbageRefused();
        assertSetupFramesTakeBoundedMemory();

        assertFalse(relays.stream().anyMatch(SecretClusterTest::showsValue));
        ranks.sendToAll("close");
        ranks.awaitSuccess();
    }

    private void start() {
        for (int rank = 0; rank < 2; rank++) {
            ranks.program(Member.class)
                    .env("PGAS_BIND", relays.get(rank).bind())
                    .env("PGAS_ADVERTISE", relays.get(rank).advertise())
                    .start(rank);
        }
        ranks.awaitLineFromAll("ready");
    }

    private void assertStillServing() {
        ranks.rank(1).send("work");
        added += Member.ADDS;
        assertEquals(added + " " + VALUE, ranks.rank(1).awaitLine("read"));
    }

    private void assertStrangerRefused(Path secret) {
        long before = refused();
        ranks.rank(1).send("pointer");
        String pointer = ranks.rank(1).awaitLine("pointer");
        try (Ranks others = new Ranks(2, Layout.AERON)) {
            others.env("PGAS_CLUSTER", ranks.cluster()).env("PGAS_TIMEOUT", "2s");
            others.env("PGAS_SEEDS", relays.getFirst().advertise());
            if (secret != null) {
                others.env("PGAS_SECRET_FILE", secret.toString());
            }
            Child stranger = others.program(Stranger.class, pointer).start(1);
            String errors = stranger.awaitFailure();
            assertTrue(errors.contains("RankUnavailableException") && errors.contains("PGAS_SECRET_FILE"), errors);
        }
        assertTrue(refused() > before);
        assertStillServing();
    }

    private void assertMeddlingRefused(Consumer<byte[]> change) {
        long before = refused();
        AtomicInteger left = new AtomicInteger(10);
        int addLength = commonestSealedLength();
        relays.getFirst().meddle(datagram -> {
            if (isSealed(datagram)
                    && datagram.length == addLength
                    && left.getAndUpdate(count -> Math.max(0, count - 1)) > 0) {
                change.accept(datagram);
            }
        });
        assertStillServing();
        assertEquals(0, left.get());
        assertTrue(refused() > before);
    }

    private void assertGarbageRefused() {
        long before = refused();
        Random random = new Random(1);
        for (int count = 0; count < 200; count++) {
            byte[] garbage = new byte[1 + random.nextInt(1400)];
            random.nextBytes(garbage);
            garbage[Math.min(4, garbage.length - 1)] |= 1; // Never Aeron's version, so each must be counted.
            relays.getFirst().inject(garbage);
        }
        Await.until(() -> refused() >= before + 200, () -> "200 more refusals than " + before);
        assertStillServing();
    }

    private void assertSetupFramesTakeBoundedMemory() {
        long before = refused();
        byte[] setup = relays.getFirst().captured().stream()
                .filter(datagram -> datagram[6] == 5)
                .findFirst()
                .orElseThrow();
        for (int session = 1; session <= 300; session++) {
            ByteBuffer.wrap(setup).order(ByteOrder.LITTLE_ENDIAN).putInt(12, session);
            relays.getFirst().inject(setup);
        }
        Await.until(() -> refused() >= before + 300 - 32, () -> "all but 32 setup frames refused");
        assertStillServing();
        // The driver and its client each map a log, and the fifth field is its inode.
        long logs = Child.run(List.of("cat", "/proc/" + ranks.rank(0).pid() + "/maps")).stream()
                .filter(mapping -> mapping.contains("pgas-aeron-image"))
                .map(mapping -> mapping.split(" +", -1)[4])
                .distinct()
                .count();
        assertTrue(logs >= 2 && logs <= 32 + 1, logs + " logs");
    }

    private long refused() {
        ranks.rank(0).send("refused");
        return Long.parseLong(ranks.rank(0).awaitLine("refused"));
    }

    private Path secretFile(String name) throws IOException {
        return Files.writeString(directory.resolve(name), Secret.generate());
    }

    private int commonestSealedLength() {
        Map<Integer, Integer> counts = new HashMap<>();
        relays.getFirst().captured().stream()
                .filter(SecretClusterTest::isSealed)
                .forEach(datagram -> counts.merge(datagram.length, 1, Integer::sum));
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .orElseThrow()
                .getKey();
    }

    private byte[] firstCaptured(int length) {
        return relays.getFirst().captured().stream()
                .filter(datagram -> isSealed(datagram) && datagram.length == length)
                .findFirst()
                .orElseThrow();
    }

    private static boolean isSealed(byte[] datagram) {
        return datagram.length > AERON_HEADER && datagram[6] == 1 && datagram[AERON_HEADER] == SEALED;
    }

    private static boolean showsValue(Relay relay) {
        return relay.captured().stream().anyMatch(datagram -> new String(datagram, ISO_8859_1).contains(VALUE));
    }

    public static final class Member {
        static final int ADDS = 100;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                GlobalPtr cell = pgas.broadcast(0, pgas.attach(128).pointer());
                IO.println("ready");
                for (String command = IO.readln(); command != null && !command.equals("close"); command = IO.readln()) {
                    switch (command) {
                        case "pointer" -> IO.println("pointer " + cell.bits());
                        case "refused" -> IO.println("refused " + ((RunningRank) pgas).refusedFrames());
                        default -> IO.println("read " + work(pgas, cell));
                    }
                }
            }
        }

        private static String work(Pgas pgas, GlobalPtr cell) {
            for (int count = 0; count < ADDS; count++) {
                pgas.memory().getAndAddLong(cell, 1);
            }
            byte[] value = VALUE.getBytes(ISO_8859_1);
            pgas.memory().put(cell.plus(8), MemorySegment.ofArray(value));
            Arrays.fill(value, (byte) 0);
            pgas.memory().get(cell.plus(8), MemorySegment.ofArray(value));
            return pgas.memory().getLong(cell) + " " + new String(value, ISO_8859_1);
        }
    }

    public static final class Stranger {
        public static void main(String[] arguments) {
            Pgas.join().memory().getAndAddLong(new GlobalPtr(Long.parseLong(arguments[0])), 1_000_000);
        }
    }
}
