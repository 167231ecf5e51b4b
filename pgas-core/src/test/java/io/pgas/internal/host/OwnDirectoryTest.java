package io.pgas.internal.host;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnDirectoryTest {
    @Test
    void aDirectoryThatIsBeingRemovedIsMissingAndNeverSomebodyElses(@TempDir Path base)
            throws IOException, InterruptedException, ExecutionException {
        Path cluster = base.resolve("cluster");
        FutureTask<Path> comingAndGoing = new FutureTask<>(() -> {
            for (int job = 0; job < 2000; job++) {
                Files.delete(Files.createDirectory(cluster));
            }
            return cluster;
        });
        Thread.ofPlatform().start(comingAndGoing);
        boolean alwaysOwn = true;
        while (!comingAndGoing.isDone()) {
            try {
                alwaysOwn &= Leftovers.isOwnDirectory(cluster);
            } catch (NoSuchFileException gone) {
                // A rank that is joining tries again.
            }
        }
        comingAndGoing.get();
        assertTrue(alwaysOwn);
    }
}
