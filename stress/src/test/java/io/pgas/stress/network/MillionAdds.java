package io.pgas.stress.network;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/**
 * Rank 1 adds one to a word on rank 0 a million times, from many threads. It prints "under way" early on, and holds the
 * last adds back until it is sent a line, so that a fault is sure to meet some. In the end every rank prints the sum.
 */
public final class MillionAdds {
    static final int ADDS = 1_000_000;

    private static final int THREADS = 256;

    /** Held here because the JDK forgets the level of a logger that nobody refers to. */
    private static final Logger TRANSPORT_LOG = Logger.getLogger("io.pgas.aeron");

    private final AtomicInteger started = new AtomicInteger();
    private final CountDownLatch released = new CountDownLatch(1);
    private final boolean[] returned = new boolean[ADDS];

    private MillionAdds() {}

    public static void main(String[] arguments) throws Exception {
        TRANSPORT_LOG.setLevel(Level.FINE);
        Logger.getLogger("").getHandlers()[0].setLevel(Level.FINE);
        try (Pgas pgas = Pgas.join()) {
            GlobalPtr word = pgas.broadcast(0, pgas.rank() == 0 ? pgas.attach(8).pointer() : GlobalPtr.NULL);
            pgas.memory().getLong(word);
            pgas.barrier();
            if (pgas.rank() == 1) {
                System.out.println("distinct values " + new MillionAdds().run(pgas, word));
            }
            pgas.barrier();
            System.out.println("sum " + pgas.memory().getLong(word));
            pgas.barrier();
        }
    }

    private long run(Pgas pgas, GlobalPtr word) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Void>> adders = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                adders.add(threads.submit(() -> add(pgas, word)));
            }
            IO.readln();
            released.countDown();
            for (Future<Void> adder : adders) {
                adder.get();
            }
        }
        return IntStream.range(0, ADDS).filter(value -> returned[value]).count();
    }

    private Void add(Pgas pgas, GlobalPtr word) throws InterruptedException {
        for (int add = started.getAndIncrement(); add < ADDS; add = started.getAndIncrement()) {
            if (add == ADDS / 10) {
                System.out.println("under way");
            } else if (add >= ADDS - ADDS / 10) {
                released.await();
            }
            returned[Math.toIntExact(pgas.memory().getAndAddLong(word, 1))] = true;
        }
        return null;
    }
}
