package io.pgas.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.secure.Secret;
import io.pgas.internal.secure.SecretFile;
import io.pgas.internal.secure.Secrets;
import io.pgas.testing.Await;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.Surveys;
import io.pgas.testing.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three holders, each a process, and each with a secret file of its own that is updated as Kubernetes does it. */
@Tag("processes")
class SecretChangeTest {
    private static final int HOLDERS = 3;
    private static final int CLIENT = HOLDERS;
    private static final int STALE_CLIENT = HOLDERS + 1;
    private static final int KEYS = 64;

    private final Scratch scratch = Scratch.inSharedMemory();
    private final Ranks ranks = new Ranks(HOLDERS, Layout.AUTO);
    private final Path master = scratch.path().resolve("master");
    private final List<String> seeds = Stream.generate(Ports::free)
            .distinct()
            .limit(HOLDERS)
            .map(port -> "127.0.0.1:" + port)
            .toList();
    private final List<Child> holders = new ArrayList<>();
    private final List<Pgas> clients = new ArrayList<>();
    private volatile boolean isDone;

    @AfterEach
    void stop() {
        isDone = true;
        try (scratch;
                ranks) {
            clients.forEach(client -> ((RunningRank) client).halt());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    @Tag("slow")
    void noCallFailsThroughAChangeAndTheOldSecretIsThenRefused(int copies) throws IOException {
        String old = Secret.generate();
        Files.writeString(master, old);
        for (int host = 0; host <= STALE_CLIENT; host++) {
            publish(host, old);
        }
        for (int rank = 0; rank < HOLDERS; rank++) {
            holders.add(serve(rank, copies));
        }
        Pgas client = join(remote(CLIENT));
        if (copies > 1) {
            Await.until(() -> Surveys.isSettled(Surveys.take(client)), () -> "the service is ready");
        }
        // With three copies, this client learns from the holder beside it where the secret is.
        Pgas beside = join(copies > 1 ? PgasConfig.builder().directory(host(0)) : remote(0));
        GlobalMap<Long, Long> probe = open(beside);
        probe.set(1L, 1L);
        GlobalMap<Long, Long> stale = open(join(remote(STALE_CLIENT).timeout(Duration.ofSeconds(2))));
        assertEquals(1, stale.get(1L));

        List<CompletableFuture<Void>> callers =
                Stream.of(client, beside).map(this::callUntilDone).toList();
        publish(0, "");
        publish(1, old.substring(0, old.length() / 2));
        holders.get(0).awaitError("holds 0 bytes");
        holders.get(1).awaitError("or part of one");
        Secrets added = SecretFile.read(master).secrets().withNewSecret();
        Secrets dropped = added.usingNewest().withoutUnused();
        takeStep(added);
        takeStep(added.usingNewest());
        assertEquals(1, stale.get(1L));
        takeStep(dropped);

        assertRefused(assertThrows(PgasException.class, () -> stale.set(1L, 2L)));
        isDone = true;
        callers.forEach(Threads::finish);
        assertEquals(1, probe.put(1L, 1L));
        assertEquals(1, open(join(remote(CLIENT))).get(1L));
        publish(STALE_CLIENT, SecretFile.format(dropped));
        Await.until(() -> isServed(stale), () -> "the client that was left out is let in with the new file");
    }

    @Test
    void theStepsAreTakenInOrderAndKeepTheFilesModeAndLink() throws IOException {
        Files.writeString(master, "the secret that was there before");
        Files.setPosixFilePermissions(master, PosixFilePermissions.fromString("r--r-----"));
        Path link = Files.createSymbolicLink(scratch.path().resolve("link"), master);
        Secrets before = SecretFile.read(master).secrets();
        keygen("--add", link).awaitSuccess();
        String refusal = keygen("--drop", link).awaitFailure();

        assertTrue(refusal.contains("next step is --switch"), refusal);
        Secrets added = SecretFile.read(master).secrets();
        assertEquals(
                List.of(before.inUse(), 2), List.of(added.inUse(), added.all().size()));
        keygen("--switch", link).awaitSuccess();
        assertEquals(added.usingNewest(), SecretFile.read(master).secrets());
        keygen("--drop", link).awaitSuccess();
        assertEquals(
                List.of(added.all().getLast()),
                SecretFile.read(master).secrets().all());
        assertEquals("r--r-----", PosixFilePermissions.toString(Files.getPosixFilePermissions(master)));
    }

    /** Adds to keys on every holder, and fails on any error, and on an addition that is lost or applied twice. */
    private CompletableFuture<Void> callUntilDone(Pgas client) {
        GlobalMap<Long, Long> map = GlobalMap.open(client, "counts-" + clients.indexOf(client), Codec.LONG, Codec.LONG);
        return Threads.start(() -> {
            for (long call = 0; !isDone; call++) {
                assertEquals(call / KEYS + 1, map.addAndGet(call % KEYS, 1));
                LockSupport.parkNanos(1_000_000);
            }
        });
    }

    private void takeStep(Secrets secrets) {
        for (int host = CLIENT; host >= 0; host--) {
            publish(host, SecretFile.format(secrets));
        }
        holders.forEach(holder -> holder.awaitError("now " + secrets.describe()));
    }

    /** Writes a new directory, and swaps the link through which the secret's path leads. */
    private void publish(int host, String contents) {
        try {
            Path mount = Files.createDirectories(secretOf(host).getParent());
            Path version = Files.createTempDirectory(mount, "..version");
            Files.writeString(version.resolve("secret"), contents);
            Path link = Files.createSymbolicLink(mount.resolve("..next"), version.getFileName());
            Files.move(link, mount.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
            if (!Files.isSymbolicLink(secretOf(host))) {
                Files.createSymbolicLink(secretOf(host), Path.of("..data", "secret"));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Child serve(int rank, int copies) {
        return ranks.program(PgasCommand.class, "serve")
                .env("PGAS_DIR", host(rank).toString())
                .env("PGAS_COPIES", Integer.toString(copies))
                .env("PGAS_SEEDS", String.join(",", seeds))
                .env("PGAS_SECRET_FILE", secretOf(rank).toString())
                .start(rank);
    }

    private Child keygen(String step, Path file) {
        return ranks.program(PgasCommand.class, "keygen", step, file.toString()).startClient("keygen");
    }

    private PgasConfig.Builder remote(int host) {
        return PgasConfig.builder().directory(host(host)).seeds(seeds).secretFile(secretOf(host));
    }

    private Pgas join(PgasConfig.Builder config) {
        clients.add(Pgas.join(config.client().cluster(ranks.cluster()).build()));
        return clients.getLast();
    }

    private Path host(int number) {
        return scratch.path().resolve("host-" + number);
    }

    private Path secretOf(int host) {
        return scratch.path().resolve("mount-" + host).resolve("secret");
    }

    private static GlobalMap<Long, Long> open(Pgas client) {
        return GlobalMap.open(client, "probe", Codec.LONG, Codec.LONG);
    }

    private static boolean isServed(GlobalMap<Long, Long> map) {
        try {
            return map.containsKey(1L);
        } catch (PgasException refused) {
            return false;
        }
    }

    private static void assertRefused(PgasException refusal) {
        assertTrue(refusal.getMessage().contains("has a different secret"), refusal::getMessage);
    }
}
