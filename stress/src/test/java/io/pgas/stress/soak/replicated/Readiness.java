package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.internal.ordered.Survey;
import io.pgas.stress.soak.Hosts;
import io.pgas.testing.Await;
import io.pgas.testing.Surveys;
import java.time.Duration;

/** Finds out whether the service is ready. The test's own JVM is outside the namespaces, so it has the last client look. */
final class Readiness {
    static final String COMMAND = "ready?";

    private static final String READY = "ready";

    /** The holders' starts need the processors too. */
    private static final Duration INTERVAL = Duration.ofMillis(100);

    private Readiness() {}

    static void await(Hosts hosts) {
        int observer = hosts.members() - 1;
        long start = System.nanoTime();
        Await.until(
                () -> {
                    hosts.assertNoneBroke();
                    return hosts.ask(observer, COMMAND).equals(READY);
                },
                () -> "the service is ready: " + hosts.ask(observer, COMMAND) + "\n" + hosts.transcript());
        IO.println("soak: ready after "
                + Duration.ofNanos(System.nanoTime() - start).toMillis() + " ms");
    }

    /** Returns a client's answer to {@link #COMMAND}. */
    static String answer(Pgas client) throws InterruptedException {
        try {
            Survey survey = Surveys.take(client);
            if (Surveys.isSettled(survey)) {
                return READY;
            }
            Thread.sleep(INTERVAL);
            return survey.problems() + " " + survey.shards();
        } catch (RankUnavailableException noHolderSeen) {
            return noHolderSeen.getMessage();
        }
    }
}
