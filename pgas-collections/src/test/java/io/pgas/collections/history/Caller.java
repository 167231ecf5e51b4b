package io.pgas.collections.history;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.testing.history.Journal;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;

/**
 * A member of a service that obeys its input, and answers each line with "done".
 *
 * <pre>
 * attach                           gives a fresh segment
 * race SUBJECT SEGMENT JOURNAL     makes random calls until the next line comes
 * inspect SUBJECT SEGMENT JOURNAL  reads the contents
 * rest                             does nothing
 * </pre>
 */
final class Caller {
    private static final int LONGEST_BURST = 32;
    private static final long PAUSE_NANOS = 100_000;

    private Caller() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Pgas pgas = Pgas.join()) {
            IO.println("route " + pgas.routeKind(0));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                String[] words = line.split(" ", 4);
                switch (words[0]) {
                    case "attach" -> {
                        GlobalPtr segment = pgas.attach(Call.KEYS * Long.BYTES).pointer();
                        IO.println("done " + segment.bits());
                    }
                    case "rest" -> IO.println("done");
                    default -> record(pgas, words, input);
                }
            }
        }
    }

    private static void record(Pgas pgas, String[] words, BufferedReader input) throws IOException {
        Subject subject = Subject.valueOf(words[1]);
        ToLongFunction<Call> structure = subject.open(pgas, new GlobalPtr(Long.parseLong(words[2])));
        try (Journal journal = new Journal(Path.of(words[3]))) {
            if (words[0].equals("inspect")) {
                journal.record(Call.CONTENTS, structure);
                IO.println("done");
                return;
            }
            IO.println("done");
            List<Verb> verbs = subject.verbs();
            SplittableRandom random = new SplittableRandom();
            while (!input.ready()) {
                for (int left = 1 + random.nextInt(LONGEST_BURST); left > 0; left--) {
                    journal.record(Call.random(verbs, random), structure);
                }
                // Without this, the mapped callers would leave the others no core.
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }
}
