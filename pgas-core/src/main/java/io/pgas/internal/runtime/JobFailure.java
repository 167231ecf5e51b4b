package io.pgas.internal.runtime;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.collective.Inboxes;
import io.pgas.internal.collective.Inboxes.FailureNotice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Ends a job on every rank once one rank's program has failed, whatever the others wait in.
 *
 * <p>The notice travels as a collective's messages do: whoever has it writes it into the heaps of the ranks 1, 2, 4 and so on
 * further. It then refuses all calls, and serves until the notice has had time to reach everybody, so that no rank blames a
 * bystander for having gone.
 */
final class JobFailure {
    /** How long a rank that is still starting, or does not answer, can hold up the notice. */
    private static final Duration DELIVERY = Duration.ofSeconds(3);

    /** A little more than the interval between two calls of {@link #poll}. */
    private static final Duration HOP = Duration.ofMillis(300);

    private final Routes routes;
    private final Inboxes inboxes;
    private final int rank;
    private final int size;
    private final AtomicBoolean known = new AtomicBoolean();
    private final CompletableFuture<Boolean> spread = new CompletableFuture<>();

    JobFailure(Routes routes, Inboxes inboxes, int rank, int size) {
        this.routes = routes;
        this.inboxes = inboxes;
        this.rank = rank;
        this.size = size;
    }

    /** Fails the job for this rank's sake. Does not wait. */
    void report(String cause) {
        start(new FailureNotice(rank, cause));
    }

    /** Looks for a notice from another rank. */
    void poll() {
        FailureNotice notice = known.get() ? null : inboxes.failure();
        if (notice != null) {
            start(notice);
        }
    }

    boolean isKnown() {
        return known.get();
    }

    /** Tells whether the job has failed and this rank must still serve. */
    boolean isSpreading() {
        return known.get() && !spread.isDone();
    }

    private void start(FailureNotice notice) {
        if (known.compareAndSet(false, true)) {
            CallAdmission.startInternal("pgas-job-failure", () -> passOn(notice));
        }
    }

    private void passOn(FailureNotice notice) {
        List<CompletableFuture<?>> deliveries = new ArrayList<>();
        for (int distance = 1; distance < size; distance *= 2) {
            int peer = (rank + distance) % size;
            deliveries.add(CompletableFuture.runAsync(
                    () -> deliver(peer, notice), task -> CallAdmission.startInternal("pgas-job-failure", task)));
        }
        Closing.await(CompletableFuture.allOf(deliveries.toArray(CompletableFuture[]::new)), DELIVERY);
        routes.fail(() -> new RankUnavailableException(
                notice.rank(), Outcome.NOT_APPLIED, "has failed, which ends the job: " + notice.cause()));
        var _ = spread.completeOnTimeout(true, HOP.toNanos() * (deliveries.size() + 1), TimeUnit.NANOSECONDS);
    }

    private void deliver(int peer, FailureNotice notice) {
        try {
            if (peer != notice.rank()) {
                routes.to(peer).call(Inboxes.ID, Inboxes.failure(notice));
            }
        } catch (PgasException | IllegalStateException gone) {
            // It needs no notice, and those beyond it hear from others.
        }
    }
}
