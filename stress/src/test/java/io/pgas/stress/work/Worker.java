package io.pgas.stress.work;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.WorkQueue;
import java.time.Duration;

/** A rank that only holds data, or a client that claims jobs as fast as it can and finishes none. */
final class Worker {
    static final String QUEUE = "jobs";
    static final Duration LEASE = Duration.ofMillis(100);

    private Worker() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (Pgas pgas = Pgas.join()) {
            IO.println("joined");
            if (pgas.rank() >= 0) {
                var _ = IO.readln();
                return;
            }
            WorkQueue<Long> jobs = WorkQueue.open(pgas, QUEUE, Codec.LONG);
            IO.println("dropped " + jobs.take(LEASE).job());
            for (long turn = 1; ; turn++) {
                WorkQueue.Claim<Long> claim = jobs.take(LEASE);
                var _ = turn % 50 == 0 ? claim.extend(LEASE) : claim.release();
                if (turn == 200) {
                    IO.println("busy");
                }
            }
        }
    }
}
