package io.pgas.benchmarks;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;

/** A rank that shares a word with all the others, and whose application then does nothing until its input ends. */
public final class ServingRank {
    private ServingRank() {}

    /** Prints a line once it has reached every rank, and its word's value at the end. */
    public static void main(String[] arguments) throws IOException {
        try (Pgas pgas = Pgas.join()) {
            List<GlobalPtr> words = shareWords(pgas);
            System.out.println("ready");
            System.in.readAllBytes();
            System.out.println(pgas.memory().getLong(words.get(pgas.rank())));
        }
    }

    static String newClusterName() {
        return "benchmark-" + UUID.randomUUID();
    }

    static Peer start(String cluster, int rank, int size, Transport transport) throws IOException {
        return new Peer(
                ServingRank.class,
                Map.of(
                        "PGAS_CLUSTER", cluster,
                        "PGAS_RANK", Integer.toString(rank),
                        "PGAS_SIZE", Integer.toString(size),
                        "PGAS_TRANSPORT", transport.name().toLowerCase(Locale.ROOT)));
    }

    /** A collective call: returns a word on each rank, having opened the route to it. */
    static List<GlobalPtr> shareWords(Pgas pgas) {
        List<GlobalPtr> words = pgas.allGather(pgas.attach(Long.BYTES).pointer());
        words.forEach(pgas.memory()::getLong);
        pgas.barrier();
        return words;
    }
}
