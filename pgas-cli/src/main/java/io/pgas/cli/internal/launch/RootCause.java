package io.pgas.cli.internal.launch;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the rank that a job's failure began with. It is often not the first to exit: a rank that throws inside
 * try-with-resources closes first, the others throw for want of it, and only then does its own exception come out.
 */
final class RootCause {
    private RootCause() {}

    /** Follows each failure to the rank whose loss it reports. May stop ranks, but not the one that it returns. */
    static RankProcess find(RankProcess firstToFail, List<RankProcess> ranks) throws InterruptedException {
        Duration patience = Duration.ofSeconds(3).plusMillis(50L * ranks.size());
        firstToFail.awaitExit(patience);
        Set<RankProcess> visited = new HashSet<>();
        RankProcess culprit = firstToFail;
        while (visited.add(culprit) && culprit.lostRank().isPresent()) {
            int lost = culprit.lostRank().getAsInt();
            if (lost >= ranks.size()) {
                break;
            }
            RankProcess suspect = ranks.get(lost);
            if (!suspect.awaitExit(patience)) {
                // Its close() may be waiting for ranks that have noticed nothing.
                RankProcess.stop(
                        ranks.stream().filter(rank -> !rank.equals(suspect)).toList());
                suspect.awaitExit(patience);
            }
            if (suspect.failed() && !visited.contains(suspect)) {
                culprit = suspect;
            }
        }
        return culprit.lostRank().isEmpty() ? culprit : independentFailure(ranks, culprit);
    }

    /** The trail ended at a rank that left in good order, or in a circle: any failure of a rank's own says more. */
    private static RankProcess independentFailure(List<RankProcess> ranks, RankProcess fallback)
            throws InterruptedException {
        for (RankProcess rank : ranks) {
            if (rank.awaitExit(Duration.ZERO)
                    && rank.failed()
                    && rank.lostRank().isEmpty()) {
                return rank;
            }
        }
        return fallback;
    }
}
