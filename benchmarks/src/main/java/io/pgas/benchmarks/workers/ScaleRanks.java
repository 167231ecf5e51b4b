package io.pgas.benchmarks.workers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Some ranks of a job in one JVM, so that a large cluster can surround a rank 0 that has a process to itself. They
 * first make one collective call. After a line of input, rank 0 reads from every rank and every rank from it. Each step
 * ends with a line that gives the first rank's connections, and the process exits with its input.
 */
public final class ScaleRanks {
    private ScaleRanks() {}

    /** Takes the first rank, and the one after the last. */
    public static void main(String[] arguments) throws IOException {
        List<Pgas> ranks = IntStream.range(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]))
                .mapToObj(rank ->
                        Pgas.join(PgasConfig.builder().environment().rank(rank).build()))
                .toList();
        Pgas first = ranks.getFirst();
        for (Pgas rank : ranks.subList(1, ranks.size())) {
            Worker.serve(() -> shareWord(rank));
        }
        List<GlobalPtr> words = shareWord(first);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        report(first);
        while (input.readLine() != null) {
            for (Pgas rank : ranks) {
                for (GlobalPtr word : rank.rank() == 0 ? words : words.subList(0, 1)) {
                    Worker.check(rank.memory().getLong(word) == word.rank(), "a word holds another's rank");
                }
            }
            report(first);
        }
        System.exit(0);
    }

    private static List<GlobalPtr> shareWord(Pgas pgas) {
        GlobalPtr word = pgas.attach(Long.BYTES).pointer();
        pgas.memory().putLong(word, pgas.rank());
        return pgas.allGather(word);
    }

    private static void report(Pgas pgas) {
        System.out.println("connections "
                + (pgas.metrics().getConnectionsOpened() + pgas.metrics().getCallers()));
    }
}
