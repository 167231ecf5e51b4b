package io.pgas.benchmarks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScaleTest {
    @Test
    void aFileThatIsOpenTwiceCountsOnce(@TempDir Path directory) throws IOException {
        Path first = Files.write(directory.resolve("first"), new byte[3 << 10]);
        Path second = Files.write(directory.resolve("second"), new byte[3 << 10]);
        try (var _ = FileChannel.open(first);
                var _ = FileChannel.open(first);
                var _ = FileChannel.open(second)) {
            assertEquals(6, Scale.openFilesKib(Path.of("/proc/self"), directory.toRealPath() + "/"));
        }
    }
}
