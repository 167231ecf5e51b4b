package shop;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.pgas.Pgas;
import io.pgas.collections.GlobalLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** A job that one instance at a time may run. It notes its starts and ends in a file, which does not depend on pgas. */
@Component
class Stocktaking {
    private final GlobalLock lock;
    private final Path journal;

    Stocktaking(Pgas pgas, Environment environment) {
        boolean unshared = "own-lock".equals(environment.getProperty("shop.fault"));
        lock = GlobalLock.open(
                pgas, "stocktaking" + (unshared ? ProcessHandle.current().pid() : ""));
        journal = Path.of(environment.getRequiredProperty("shop.journal"));
    }

    @Scheduled(fixedDelay = 100)
    void run() throws IOException, InterruptedException {
        if (lock.tryLock()) {
            try {
                String run = ProcessHandle.current().pid() + " " + lock.fencingToken() + "\n";
                Files.writeString(journal, "start " + run, CREATE, APPEND);
                try {
                    Thread.sleep(150);
                } finally {
                    Files.writeString(journal, "end " + run, APPEND);
                }
            } finally {
                lock.unlock();
            }
        }
    }
}
