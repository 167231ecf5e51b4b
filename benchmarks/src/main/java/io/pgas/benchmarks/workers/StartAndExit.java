package io.pgas.benchmarks.workers;

import io.pgas.Pgas;

/** The shortest job whose ranks all meet. */
public final class StartAndExit {
    private StartAndExit() {}

    /** Runs one rank. */
    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            pgas.barrier();
            if (pgas.rank() == 0) {
                System.out.println("all ranks met");
            }
        }
    }
}
