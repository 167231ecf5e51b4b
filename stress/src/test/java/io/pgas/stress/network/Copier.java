package io.pgas.stress.network;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.testing.Hosts;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.logging.Level;
import java.util.logging.Logger;

/** For each line of its input, a rank puts random bytes on rank 0, gets them back and compares, with each kind of memory. */
final class Copier {
    static final int BYTES_PUT = 2 * Copier.BYTES;

    private static final int BYTES = 1 << 20;

    /** Held here because the JDK forgets the level of a logger that nobody refers to. */
    private static final Logger TRANSPORT_LOG = Logger.getLogger("io.pgas.aeron");

    private Copier() {}

    static void start(Hosts hosts) {
        hosts.startAll(Copier.class);
        hosts.ranks().awaitLineFromAll("ready");
    }

    static void copy(Hosts hosts) {
        hosts.ranks().rank(1).send("copy");
        hosts.ranks().rank(1).awaitLine("copied");
    }

    static void main() {
        TRANSPORT_LOG.setLevel(Level.FINE);
        Logger.getLogger("").getHandlers()[0].setLevel(Level.FINE);
        try (Pgas pgas = Pgas.join();
                Arena confined = Arena.ofConfined()) {
            GlobalPtr remote = pgas.broadcast(0, pgas.attach(BYTES).pointer());
            List<MemorySegment> kinds = List.of(MemorySegment.ofArray(new byte[BYTES]), confined.allocate(BYTES));
            IO.println("ready");
            SplittableRandom random = new SplittableRandom(1);
            byte[] sent = new byte[BYTES];
            while (IO.readln() != null) {
                for (MemorySegment memory : kinds) {
                    random.nextBytes(sent);
                    pgas.memory().put(remote, memory.copyFrom(MemorySegment.ofArray(sent)));
                    pgas.memory().get(remote, memory.fill((byte) 0));
                    assertEquals(-1, memory.mismatch(MemorySegment.ofArray(sent)));
                }
                IO.println("copied");
            }
        }
    }
}
