package io.pgas.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.internal.host.Leftovers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MistakenClusterTest {
    @TempDir
    Path directory;

    @Test
    void anApplicationWithAStoredServicesNameAndNoRankIsToldToBeAClient() {
        Pgas.join(service().build()).close();
        assertRefused(job(), "PGAS_RANK=client");
    }

    @Test
    void aServiceStoredUnderAnotherUserIdIsNotStartedEmpty() throws IOException {
        Pgas.join(service().build()).close();
        Path own = Leftovers.clusterDirectory(directory, "shop");
        Path former = Files.move(own, directory.resolve("pgas.54321.shop"));

        assertRefused(service(), "rename it to " + own);
        assertRefused(service().rank(0).size(1), former.toString());
        assertRefused(job(), "PGAS_RANK=client");
        assertFalse(Files.exists(own));
        Pgas.join(job().rank(0).size(1).build()).close();
        Pgas.join(service().cluster("shop2").build()).close();

        Files.move(former, own);
        Files.createDirectory(former);
        Pgas.join(service().build()).close();
    }

    @Test
    void aServiceWithNoRankMayHaveNoSeedButItself() {
        PgasConfig.Builder seeded = service().seeds(List.of("127.0.0.1:7000")).transport(PgasConfig.Transport.SHM);
        Pgas.join(seeded.build()).close();
        Pgas.join(seeded.bind("localhost").build()).close();
        assertRefused(seeded.bind("127.0.0.1:7001"), "PGAS_RANK=client");
        assertRefused(seeded.bind("127.0.0.2"), "PGAS_RANK=client");
    }

    private PgasConfig.Builder job() {
        return PgasConfig.builder().directory(directory).cluster("shop");
    }

    private PgasConfig.Builder service() {
        return job().mode(PgasConfig.Mode.SERVICE).jmx(false);
    }

    private static void assertRefused(PgasConfig.Builder config, String remedy) {
        String message = assertThrows(
                        PgasException.class, () -> Pgas.join(config.build()).close())
                .getMessage();
        assertTrue(message.contains(remedy), message);
    }
}
