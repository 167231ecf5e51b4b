package io.pgas.collections.internal.backup;

import io.pgas.testing.Jazzer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Jazzer itself, which stress/run starts and {@code mvn verify} does not. */
class BackupFuzzing {
    @Test
    void findsNothingInBackups() throws IOException {
        new Jazzer("backups", BackupTarget.class, BackupTarget.seeds(), 2048).assertNothingFound();
    }
}
