package io.pgas.stress.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.PgasCommand;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ports;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;
import io.pgas.testing.Scratch;
import io.pgas.testing.SmallSharedMemory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A service whose heap or file system is full still lets clients and operators in, and still restarts. */
@Tag("processes")
class FullServiceTest {
    @Test
    void aHeapAtItsLimitTakesAnyNumberOfMappedClients() {
        try (Scratch scratch = Scratch.inSharedMemory();
                Pgas owner = Pgas.join(config("full", scratch.path())
                        .mode(PgasConfig.Mode.SERVICE)
                        .size(1)
                        .rank(0)
                        .heapLimit(1 << 20)
                        .build())) {
            long entries = fill(owner);
            removeOneEach(100, config("full", scratch.path()));
            assertEquals(entries - 100, map(owner).size());
        }
    }

    @Test
    void aFileSystemWithNoPageLeftLocksNobodyOut() {
        String seed = "127.0.0.1:" + Ports.free();
        try (SmallSharedMemory shared = new SmallSharedMemory(8);
                Ranks ranks = new Ranks(1, Layout.AUTO).env("PGAS_SEEDS", seed)) {
            Program serve = shared.admit(ranks.program(PgasCommand.class, "serve"));
            Child holder = serve.start(0);
            holder.awaitLine("joined");
            PgasConfig.Builder far =
                    config(ranks.cluster(), ranks.heaps().path()).seeds(List.of(seed));
            long entries;
            try (Pgas client = Pgas.join(far.client().build())) {
                entries = fill(client);
            }
            assertTrue(shared.directory().toFile().getUsableSpace() >= 512 << 10, "data leaves headroom");
            shared.fill();

            removeOneEach(3, far);
            removeOneEach(40, config(ranks.cluster(), shared.directory()));
            holder.kill();
            shared.fill();
            serve.start(0).awaitLine("joined");
            for (String command : List.of("status", "sweep")) {
                shared.admit(ranks.program(PgasCommand.class, command))
                        .startClient(command)
                        .awaitSuccess();
            }
            try (Pgas client = Pgas.join(far.build())) {
                assertEquals(entries - 43, map(client).size());
                map(client).clear();
                map(client).set(0L, new byte[1000]);
            }
        }
    }

    /** Has so many clients join at one time, and each remove an entry. */
    private static void removeOneEach(int count, PgasConfig.Builder config) {
        List<Pgas> clients = new ArrayList<>();
        try {
            while (clients.size() < count) {
                clients.add(Pgas.join(config.client().build()));
                GlobalMap<Long, byte[]> map = map(clients.getLast());
                assertEquals(1000, map.remove(map.keySet().iterator().next()).length);
            }
        } finally {
            clients.forEach(Pgas::close);
        }
    }

    /** Stores entries until none fits, and returns how many entries there are. */
    private static long fill(Pgas pgas) {
        GlobalMap<Long, byte[]> map = map(pgas);
        long key = 0;
        try {
            for (; ; key++) {
                map.set(key, new byte[1000]);
            }
        } catch (OutOfGlobalMemoryException full) {
            assertTrue(key > 500, full::toString);
            return key;
        }
    }

    private static PgasConfig.Builder config(String cluster, Path directory) {
        return PgasConfig.builder().cluster(cluster).directory(directory).jmx(false);
    }

    private static GlobalMap<Long, byte[]> map(Pgas pgas) {
        return GlobalMap.open(pgas, "it", Codec.LONG, Codec.BYTES);
    }
}
