package io.pgas.stress.launch;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;

/** Writes to the next rank, checks what the previous one wrote, and prints its route to the next. */
final class Neighbour {
    private Neighbour() {}

    static void main() {
        try (Pgas pgas = Pgas.join()) {
            int next = (pgas.rank() + 1) % pgas.size();
            GlobalPtr own = pgas.attach(Long.BYTES).pointer();
            pgas.memory().putLong(pgas.allGather(own).get(next), 100L + next);
            pgas.barrier();
            if (pgas.memory().getLong(own) != 100L + pgas.rank()) {
                throw new AssertionError("the previous rank's write is missing");
            }
            IO.println(pgas.routeKind(next));
            pgas.barrier();
        }
    }
}
