package io.pgas.internal.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.PgasException;
import io.pgas.internal.config.Setting;
import io.pgas.internal.config.Settings;
import io.pgas.internal.config.SettingsParser;
import io.pgas.internal.linux.FakeSystem;
import io.pgas.internal.linux.Mounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkFileSystemTest {
    @ParameterizedTest
    @CsvSource({"nfs4,job,0", "lustre,service,0", "fuse.glusterfs,service,client"})
    void joiningIsRefusedBeforeAnythingIsWritten(String type, String mode, String rank, @TempDir Path root)
            throws IOException {
        FakeSystem system = new FakeSystem(root);
        system.mount(type);
        Path heaps = root.resolve("not/yet/made");
        String message = assertThrows(
                        PgasException.class, () -> Startup.join(settings(heaps, mode, rank), system.mounts()))
                .getMessage();
        assertTrue(message.contains("network file system (" + type + ")") && message.contains("set PGAS_DIR"), message);
        assertFalse(Files.exists(root.resolve("not")));
    }

    @Test
    void aLocalFileSystemInUserSpaceIsAccepted(@TempDir Path root) throws IOException {
        FakeSystem system = new FakeSystem(root);
        system.mount("fuse.fuse-overlayfs");
        try (RunningRank rank = Startup.join(settings(root.resolve("heaps"), "job", "0"), system.mounts())) {
            assertEquals(1, rank.size());
        }
    }

    @Test
    void theRealTableNamesRealFileSystems() throws IOException {
        assertEquals("proc", Mounts.ofThisProcess().typeAt(Path.of("/proc/no/such/directory")));
    }

    private static Settings settings(Path heaps, String mode, String rank) {
        return SettingsParser.parse(Setting.fromEnvironment(Map.of(
                "PGAS_DIR",
                heaps.toString(),
                "PGAS_CLUSTER",
                "shared",
                "PGAS_MODE",
                mode,
                "PGAS_RANK",
                rank,
                "PGAS_SIZE",
                "1",
                "PGAS_TRANSPORT",
                "shm")));
    }
}
