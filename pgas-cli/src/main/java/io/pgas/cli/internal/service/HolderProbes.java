package io.pgas.cli.internal.service;

import io.pgas.collections.ClusterUsage;
import io.pgas.internal.ordered.HolderReport;
import io.pgas.internal.ordered.Survey;
import io.pgas.internal.runtime.RunningRank;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What a running holder says to a supervisor and to a scraper. Each answer comes in bounded time, whatever hangs. */
final class HolderProbes {
    /** Well within the second that a supervisor usually allows, so that a silent peer does not fail a healthy holder's probe. */
    private static final Duration PEER_TIMEOUT = Duration.ofMillis(300);

    private static final Duration OWN_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration SCRAPE_TIMEOUT = Duration.ofSeconds(8);

    /** An answer, with whether it is good. */
    record Verdict(boolean isGood, String text) {
        static Verdict bad(String reason) {
            return new Verdict(false, Tables.printable(reason) + "\n");
        }
    }

    private final RunningRank holder;
    private final SharedAnswer<Verdict> liveness = new SharedAnswer<>(this::checkLiveness, OWN_TIMEOUT);
    private final SharedAnswer<Verdict> readiness = new SharedAnswer<>(this::checkReadiness, OWN_TIMEOUT);
    private final SharedAnswer<Verdict> metrics = new SharedAnswer<>(this::takeMetrics, SCRAPE_TIMEOUT);

    HolderProbes(RunningRank holder) {
        this.holder = holder;
    }

    /** Is bad only for what a restart would mend, and so never for another holder's sake. */
    Verdict liveness() throws InterruptedException {
        return liveness.get(deaf(), Verdict::bad);
    }

    Verdict readiness() throws InterruptedException {
        return readiness.get(name() + " is waiting for the other ranks, or its network does not respond", Verdict::bad);
    }

    Verdict metrics() throws InterruptedException {
        return metrics.get(deaf(), Verdict::bad);
    }

    private Verdict checkLiveness() {
        requireNetwork();
        return new Verdict(true, "live\n");
    }

    private Verdict checkReadiness() {
        requireNetwork();
        if (holder.structures().equals(holder)) {
            // Waits while the heap has yet to be accepted, and throws if it has been refused.
            var _ = holder.route(holder.rank());
            return new Verdict(true, "ready\n");
        }
        String problem = Survey.take(holder.size(), this::ask, OWN_TIMEOUT).unreadinessOf(holder.rank());
        return problem.isEmpty() ? new Verdict(true, "ready\n") : Verdict.bad(name() + " " + problem);
    }

    private CompletableFuture<HolderReport> ask(int rank, ByteBuffer request) {
        CompletableFuture<HolderReport> report = holder.holders().ask(rank, request);
        return rank == holder.rank() ? report : report.orTimeout(PEER_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
    }

    private Verdict takeMetrics() {
        return new Verdict(true, PrometheusText.of(holder.metrics(), ClusterUsage.of(holder)));
    }

    /** Only the loop that serves requests can answer this, between two of its steps. It throws if that has failed. */
    private void requireNetwork() {
        var _ = holder.metrics().getRequestsServed();
    }

    private String deaf() {
        return "the network of " + name() + " does not respond";
    }

    private String name() {
        return "rank " + holder.rank();
    }
}
