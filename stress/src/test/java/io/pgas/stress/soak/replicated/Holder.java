package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.stress.soak.Commands;
import io.pgas.testing.Program;
import io.pgas.testing.Ranks;

/** A holder that hands its shards over on SIGTERM. Nobody tells it to keep copies. */
final class Holder {
    private Holder() {}

    static Program program(Ranks ranks) {
        return ranks.program(Holder.class).jvmOptions("-Xmx128m");
    }

    public static void main(String[] arguments) throws InterruptedException {
        Commands.haltOnAnyFailure();
        Commands.closeAtExit(Pgas.join());
        Thread.currentThread().join();
    }
}
