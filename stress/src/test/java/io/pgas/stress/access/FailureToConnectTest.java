package io.pgas.stress.access;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.internal.secure.Secret;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who gets into a service on loopback, and what the others are told. */
@Tag("processes")
@Tag("slow")
class FailureToConnectTest {
    @TempDir
    Path files;

    private final String seed = "127.0.0.1:" + Ports.free();
    private final Ranks ranks = new Ranks(1, Layout.AERON)
            .env("PGAS_MODE", "service")
            .env("PGAS_JMX", "false")
            .env("PGAS_SEEDS", seed);

    @AfterEach
    void stop() {
        ranks.close();
    }

    @Test
    void theSameUserNeedsNoSetUpAndAnotherIsToldWhatItNeeds() {
        Needs.root();
        hold(ranks.program(Holder.class).asAnotherUser());

        Child same = visitor().asAnotherUser().env("HOME", "/nowhere").startClient("the same user");
        assertEquals("1", same.awaitLine("size"));
        // Even root, which could read the heap, takes nothing from what may be an impostor.
        assertCause("belongs to another user (id 65534)", client());
        assertCause("admits only its own user", client().allowInsecure(true));
        assertCause(
                "is another user's cluster",
                client().seeds(List.of()).directory(ranks.heaps().path()));
    }

    @Test
    void anotherUserGetsInWhereBothAllowIt() {
        Needs.root();
        hold(ranks.program(Holder.class).env("PGAS_ALLOW_INSECURE", "true"));

        Child other =
                visitor().asAnotherUser().env("PGAS_ALLOW_INSECURE", "true").startClient("another user");
        assertEquals("1", other.awaitLine("size"));
        assertEquals("1", visitor().startClient("the same user").awaitLine("size"));
    }

    @Test
    void anotherUserGetsInWithTheSecretAndOthersAreToldOfIt() throws IOException {
        Needs.root();
        String secret = ranks.heaps().copy(secret("ours"), "secret").toString();
        hold(ranks.program(Holder.class).env("PGAS_SECRET_FILE", secret));

        Child other = visitor().asAnotherUser().env("PGAS_SECRET_FILE", secret).startClient("another user");
        assertEquals("1", other.awaitLine("size"));
        assertCause("has a different secret", client().secretFile(secret("theirs")));
        assertCause("has a secret and this one has none", client());
    }

    @Test
    void anUnwantedSecretAndAnotherClusterAreNamed() throws IOException {
        hold(ranks.program(Holder.class));

        assertCause("has no secret and this one has", client().secretFile(secret("unwanted")));
        assertFalse(assertCause("is not the service 'other'", client().cluster("other"))
                .contains("SECRET"));
    }

    @Test
    void anEmptyPortAndAnUnknownNameAreNamed() throws IOException {
        assertFalse(assertCause("nothing listens on UDP " + seed, client()).contains("SECRET"));

        Program nameless = visitor()
                .jvmOptions("-Djdk.net.hosts.file=" + Files.createFile(files.resolve("hosts")))
                .env("PGAS_SEEDS", "seed.test:7000")
                .env("PGAS_ALLOW_INSECURE", "true")
                .env("PGAS_TIMEOUT", "2s");
        Child unbound = nameless.startClient("a client that looks for its own address");
        Child bound = nameless.env("PGAS_BIND", "127.0.0.1")
                .env("PGAS_ADVERTISE", "127.0.0.1")
                .startClient("a bound client");
        for (String errors : List.of(unbound.awaitFailure(), bound.awaitFailure())) {
            assertTrue(errors.contains("the name seed.test does not resolve") && !errors.contains("SECRET"), errors);
        }
    }

    @Test
    void aHolderWithNoRoomForAConnectionSaysSoAndServesOnceItHas() {
        Needs.programs("prlimit");
        hold(ranks.program(Holder.class));
        String holder = "--pid=" + ranks.rank(0).pid();

        Child.run(List.of("prlimit", holder, "--fsize=100000:"));
        assertCause("has no room for another connection", client());

        Child.run(List.of("prlimit", holder, "--fsize=unlimited:"));
        assertEquals("1", visitor().startClient("a later client").awaitLine("size"));
    }

    /** The first to give up closes, which the other sees in the roster. */
    @ParameterizedTest
    @CsvSource({"2s, 60s", "60s, 2s"})
    void bothRanksOfAJobNameTheirDifferentSecrets(String first, String second) throws IOException {
        try (Ranks job = new Ranks(2, Layout.AERON)) {
            Map<Integer, String> timeouts = Map.of(0, first, 1, second);
            for (int rank = 0; rank < 2; rank++) {
                job.program(Meeter.class)
                        .env("PGAS_SECRET_FILE", secret("rank" + rank).toString())
                        .env("PGAS_TIMEOUT", timeouts.get(rank))
                        .start(rank);
            }
            job.awaitLineFromAll("joined");
            job.sendToAll("meet");
            for (String failure : job.awaitLineFromAll("failed")) {
                assertTrue(failure.contains("has a different secret"), failure);
            }
        }
    }

    private void hold(Program holder) {
        holder.start(0).awaitLine("ready");
    }

    private Program visitor() {
        var directory = ranks.newHeapDirectory();
        directory.share();
        return ranks.program(Visitor.class)
                .without("PGAS_SIZE")
                .env("PGAS_DIR", directory.path().toString());
    }

    private PgasConfig.Builder client() {
        return PgasConfig.builder()
                .client()
                .jmx(false)
                .cluster(ranks.cluster())
                .seeds(List.of(seed))
                .directory(ranks.newHeapDirectory().path())
                .timeout(Duration.ofSeconds(2));
    }

    private Path secret(String name) throws IOException {
        return Files.writeString(files.resolve(name), Secret.generate());
    }

    private static String assertCause(String cause, PgasConfig.Builder client) {
        String message = assertThrows(
                        PgasException.class, () -> Pgas.join(client.build()).close())
                .getMessage();
        assertTrue(message.contains(cause), message);
        return message;
    }

    static final class Holder {
        static void main() {
            try (Pgas _ = Pgas.join()) {
                IO.println("ready");
                IO.readln();
            }
        }
    }

    /** Learns the size, which takes a frame in each direction. */
    static final class Visitor {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                IO.println("size " + pgas.size());
            }
        }
    }

    static final class Meeter {
        static void main() {
            try (Pgas pgas = Pgas.join()) {
                IO.println("joined");
                IO.readln();
                try {
                    pgas.barrier();
                } catch (PgasException failure) {
                    IO.println("failed " + failure.getMessage());
                }
            }
        }
    }
}
