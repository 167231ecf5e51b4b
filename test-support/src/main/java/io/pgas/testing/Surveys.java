package io.pgas.testing;

import io.pgas.Pgas;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import java.time.Duration;
import java.util.stream.IntStream;

/** Looks at a replicated service as {@code pgas status} does, without a process for each look. */
public final class Surveys {
    private Surveys() {}

    /** Asks the holders of the service that {@code member} has joined. */
    public static Survey take(Pgas member) {
        return Survey.take(member.size(), ((RunningRank) member).holders(), Duration.ofSeconds(1));
    }

    /** Tells whether the service is ready, and no shard is still to move. */
    public static boolean isSettled(Survey survey) {
        return survey.problems().isEmpty()
                && IntStream.range(0, survey.shards().size())
                        .allMatch(shard -> survey.awaited(shard).isEmpty()
                                && survey.inSync(shard).size() == Survey.COPIES);
    }
}
