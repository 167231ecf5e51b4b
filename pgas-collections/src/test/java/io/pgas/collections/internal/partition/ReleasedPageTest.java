package io.pgas.collections.internal.partition;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.Pgas;
import io.pgas.internal.heap.Backing;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.MappedMemory;
import io.pgas.internal.pool.Guard;
import io.pgas.internal.pool.Pool;
import io.pgas.internal.pool.Pools;
import io.pgas.internal.route.Cluster;
import io.pgas.testing.Child;
import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import io.pgas.testing.SmallSharedMemory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the kernel and the JVM really do when a reader without a guard wakes up at a page that has been released. */
@Tag("processes")
class ReleasedPageTest {
    /** The return of a method that is not inlined brings a pending error out, and would hide a reader that fails to. */
    private static final String INLINE_VIEW = "-XX:CompileCommand=inline,*OptimisticView::*";

    @Test
    void thePageGoesBackOrOnAFullTmpfsTheErrorComesBeforeTheReadEnds() {
        try (SmallSharedMemory shared = new SmallSharedMemory(16);
                Ranks ranks = new Ranks(1, Layout.SHM)) {
            Child reader = shared.admit(ranks.program(LateReader.class))
                    .optimized()
                    .jvmOptions("-Xbatch", "-XX:CompileCommand=quiet", INLINE_VIEW)
                    .start(0);
            reader.awaitLine("the page went back");
            shared.fill();
            reader.send("full");
            ranks.awaitSuccess();
        }
    }

    private enum Outcome {
        CONFIRMED,
        REFUSED,
        THREW
    }

    static final class LateReader {
        /** Enough for the interpreter and both compilers to run each kind of read. */
        private static final int READS = 20_000;

        public static void main(String[] arguments) {
            try (Pgas pgas = Pgas.join()) {
                Heap heap = ((Cluster) pgas).route(0).heap();
                Pool pool = Pools.of(heap).create(2);
                OptimisticView view = new OptimisticView(pool);
                long version = view.begin();
                long block;
                try (Guard guard = pool.enter()) {
                    block = guard.allocate(1 << 20);
                    guard.retire(block);
                }
                Pools.of(heap).tidy();
                Backing backing = new Backing((MappedMemory) heap.memory());
                long page = (block + 4096) & -4096;
                assertTrue(backing.nextBacked(page) != page, "released");

                assertEquals(0, view.peek(page));
                assertEquals(page, backing.nextBacked(page));
                assertFalse(view.confirm(version, page, Long.BYTES));
                assertTrue(backing.nextBacked(page) != page, "given back");
                IO.println("the page went back");

                IO.readln();
                byte[] buffer = new byte[100];
                long sound = pool.root();
                for (int read = 0; read < READS; read++) {
                    // Most are sound, so that the compilers take that for the usual way.
                    boolean isLate = read % 16 == 0;
                    long address = isLate ? page : sound;
                    long seen = isLate ? version : view.begin();
                    Outcome expected = isLate ? Outcome.THREW : Outcome.CONFIRMED;
                    assertEquals(expected, peek(view, seen, address));
                    assertEquals(expected, copy(view, seen, address, buffer, buffer.length));
                    assertEquals(expected, copy(view, seen, address, buffer, 12));
                }
            }
        }

        /** Catches in the method that reads, as {@link OptimisticReader} does. */
        private static Outcome peek(OptimisticView view, long version, long address) {
            try {
                return view.peek(address) == 1 || view.confirm(version, address, Long.BYTES)
                        ? Outcome.CONFIRMED
                        : Outcome.REFUSED;
            } catch (InternalError unreadable) {
                return Outcome.THREW;
            }
        }

        private static Outcome copy(OptimisticView view, long version, long address, byte[] buffer, int bytes) {
            try {
                return view.copy(version, address, buffer, 0, bytes) ? Outcome.CONFIRMED : Outcome.REFUSED;
            } catch (InternalError unreadable) {
                return Outcome.THREW;
            }
        }
    }
}
