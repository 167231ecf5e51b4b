package io.pgas.aeron.internal;

import static io.pgas.aeron.internal.Node.driveUntil;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.internal.transport.Transport.Link;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescriptorTest {
    @Test
    void aLogsDescriptorsGoWithItsLinkAndTheRestWithTheTransport(@TempDir Path directory) {
        long before = memoryFiles();
        try (Node sender = new Node(directory);
                Node receiver = new Node(directory)) {
            long idle = memoryFiles();
            Link link = sender.connect(receiver.address(), receiver);
            assertEquals(idle + 4, memoryFiles(), "two for the log at each end");
            link.close();
            driveUntil(() -> memoryFiles() <= idle + 2, sender, receiver);
            sender.connect(receiver.address(), receiver);
        }
        assertEquals(before, memoryFiles());
    }

    private static long memoryFiles() {
        return Arrays.stream(new File("/proc/self/fd").listFiles())
                .filter(DescriptorTest::isMemoryFile)
                .count();
    }

    private static boolean isMemoryFile(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString().contains("memfd:pgas-aeron");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }
}
