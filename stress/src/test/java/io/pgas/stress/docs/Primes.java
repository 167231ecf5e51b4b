package io.pgas.stress.docs;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.Reduction;
import io.pgas.Team;
import io.pgas.Window;
import java.math.BigInteger;

/** The program of docs/parallel-job.md. */
public class Primes {
    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join();
                Window counts = pgas.createWindow(Long.BYTES)) {
            GlobalMemory memory = pgas.memory();
            GlobalPtr own = pgas.rank() == 0 ? pgas.attach(Long.BYTES).pointer() : GlobalPtr.NULL;
            GlobalPtr next = pgas.broadcast(0, own);

            long first;
            while ((first = memory.getAndAddLong(next, 100)) < 10_000) {
                for (long number = first; number < first + 100; number++) {
                    if (BigInteger.valueOf(number).isProbablePrime(64)) {
                        GlobalPtr count = counts.pointer((int) (number % pgas.size()));
                        memory.nonBlocking().accumulateLong(count, Reduction.SUM, 1);
                    }
                }
            }
            counts.fence();

            long here = memory.getLong(counts.pointer(pgas.rank()));
            long all = pgas.allReduce(Reduction.SUM, here);
            try (Team half = pgas.split(pgas.rank() % 2, pgas.rank())) {
                long inHalf = half.allReduce(Reduction.SUM, here);
                if (pgas.rank() == 1) {
                    System.out.println(inHalf + " of " + all + " primes are on odd ranks");
                }
            }
        }
    }
}
