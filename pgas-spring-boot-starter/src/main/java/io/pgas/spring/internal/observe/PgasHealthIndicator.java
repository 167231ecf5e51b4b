package io.pgas.spring.internal.observe;

import io.pgas.Pgas;
import io.pgas.collections.ClusterUsage;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/**
 * Up while this instance reaches all the data. A replicated service that lacks one holder serves every call, so that shows only in the
 * details: otherwise a load balancer would drop every instance at once, for a fault that none of them has.
 */
public final class PgasHealthIndicator extends AbstractHealthIndicator {
    private final Pgas pgas;

    public PgasHealthIndicator(Pgas pgas) {
        super("pgas cannot be reached");
        this.pgas = pgas;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) {
        ClusterUsage usage = ClusterUsage.of(pgas);
        (usage.isAvailable() ? health.up() : health.down())
                .withDetail("ready", usage.isReady())
                .withDetail("copies", usage.isReplicated() ? 3 : 1)
                .withDetail("missingRanks", usage.missingRanks())
                .withDetail("problems", usage.problems());
        usage.holders().stream()
                .mapToDouble(ClusterUsage.Holder::fullness)
                .max()
                .ifPresent(fullness -> health.withDetail("fullness", fullness));
    }
}
