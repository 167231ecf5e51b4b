package io.pgas.replication.internal.holder;

import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.Survey;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds out, while a holder has cause to wonder, which shards can never serve again. Their callers are then told at once, and why. */
final class LossWatch {
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final int founders;
    private final Survey.Asker asker;
    private volatile Map<Integer, String> losses = Map.of();
    private volatile boolean surveying;
    private long nextSurvey = Long.MIN_VALUE;

    LossWatch(Replication.Context context) {
        this.founders = context.founders();
        this.asker = Survey.through(context.messenger(), context.network());
    }

    /** Call this periodically, from one thread at a time. */
    void review(boolean isTroubled, long now) {
        if (!isTroubled) {
            losses = Map.of();
            // Elections and refills are over sooner.
            nextSurvey = now + PERIOD.toNanos();
        } else if (!surveying && now >= nextSurvey) {
            nextSurvey = now + PERIOD.toNanos();
            surveying = true;
            Thread.startVirtualThread(this::survey);
        }
    }

    /** Returns the cause and the remedy, or null. */
    @Nullable
    String loss(int shard) {
        return losses.get(shard);
    }

    Set<Integer> lostShards() {
        return losses.keySet();
    }

    private void survey() {
        try {
            Survey survey = Survey.take(founders, asker, PERIOD);
            Map<Integer, String> found = new HashMap<>();
            for (int shard = 0; shard < survey.shards().size(); shard++) {
                String loss = survey.loss(shard);
                if (loss != null) {
                    found.put(shard, loss);
                }
            }
            losses = Map.copyOf(found);
        } finally {
            surveying = false;
        }
    }
}
