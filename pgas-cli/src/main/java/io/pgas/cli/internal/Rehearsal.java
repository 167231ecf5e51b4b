package io.pgas.cli.internal;

import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.cli.internal.program.ParentDeath;
import java.time.Duration;
import java.util.List;

/** Does once what the launcher and every rank do as they start, so that the script can archive the classes it takes. */
final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) {
        PgasCommand.parser().parseArgs("run", "-n", "2", "--transport", "auto", "program");
        ProcessHandle.current().parent().ifPresent(parent -> ParentDeath.dieWith(parent.pid()));
        for (PgasConfig.Transport transport : List.of(PgasConfig.Transport.SHM, PgasConfig.Transport.AERON)) {
            try (LocalCluster cluster =
                    LocalCluster.start(2, config -> config.transport(transport).timeout(Duration.ofSeconds(5)))) {
                cluster.run(Rehearsal::exercise);
            }
        }
    }

    private static void exercise(Pgas pgas) {
        GlobalPtr word = pgas.broadcast(0, pgas.attach(Long.BYTES).pointer());
        pgas.memory().putLong(word, pgas.memory().getLong(word));
        pgas.memory().getAndAddLong(word, 1);
        pgas.memory().compareAndExchangeLong(word, 0, 1);
        pgas.allGather(word);
        pgas.barrier();
    }
}
