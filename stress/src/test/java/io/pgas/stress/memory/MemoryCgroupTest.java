package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Needs;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank heeds its cgroup. The group is made up, in a mount namespace, in both versions' usual places. */
@Tag("processes")
class MemoryCgroupTest {
    private static final long MIB = 1 << 20;

    static final class Attacher {
        private Attacher() {}

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                IO.println("limit " + pgas.metrics().getHeapLimitBytes() / MIB);
                pgas.attach(16 * MIB);
                IO.println("attached");
                pgas.attach(100 * MIB);
            } catch (OutOfGlobalMemoryException full) {
                IO.println("refused: " + full.getMessage());
            }
        }
    }

    @Test
    void theDefaultLimitLeavesRoomForTheJvmAndOtherHeapsInTheGroupCount() throws IOException {
        Needs.root();
        try (Scratch groups = Scratch.onDisk();
                Ranks ranks = new Ranks(1, Layout.SHM)) {
            write(groups.path(), "memory.max", "memory.current", "shmem");
            write(groups.path().resolve("memory"), "memory.limit_in_bytes", "memory.usage_in_bytes", "total_shmem");
            String script = "mount --bind \"$0\" /sys/fs/cgroup && exec \"$@\"";
            Child rank = ranks.program(Attacher.class)
                    .without("PGAS_HEAP_LIMIT")
                    .jvmOptions("-Xmx128m", "-XX:-UseContainerSupport")
                    .prefix(List.of(
                            "unshare",
                            "--mount",
                            "sh",
                            "-c",
                            script,
                            groups.path().toString()))
                    .start(0);
            rank.awaitSuccess();
            long limit = Long.parseLong(rank.output().getFirst().substring("limit ".length()));
            assertTrue(limit >= 280 && limit <= 290, rank::transcript);
            assertEquals("attached", rank.output().get(1));
            assertTrue(rank.output().getLast().contains("the memory cgroup /sys/fs/cgroup"), rank::transcript);
        }
    }

    /** Of 512 MiB, other heaps have 200. */
    private static void write(Path group, String limit, String usage, String shared) throws IOException {
        Files.createDirectories(group);
        Files.writeString(group.resolve(limit), Long.toString(512 * MIB));
        Files.writeString(group.resolve(usage), Long.toString(250 * MIB));
        Files.writeString(group.resolve("memory.stat"), shared + " " + 200 * MIB);
    }
}
