package io.pgas.stress.soak;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.collections.WorkQueue;
import io.pgas.collections.WorkQueue.Claim;
import io.pgas.stress.soak.JobLedger.Event;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** A client's steps on the work queue, which it prints for the {@link JobLedger}. */
final class JobWork {
    private static final Duration LEASE = Duration.ofMillis(500);
    private static final Duration WAIT = Duration.ofMillis(200);

    private final WorkQueue<String> jobs;
    private final Watchdog watchdog;

    JobWork(WorkQueue<String> jobs, Watchdog watchdog) {
        this.jobs = jobs;
        this.watchdog = watchdog;
    }

    void submit(String job) {
        Event.SUBMITTING.print(job);
        try {
            watchdog.time(() -> {
                jobs.submit(job);
                return job;
            });
        } catch (RankUnavailableException unavailable) {
            if (unavailable.outcome() == Outcome.NOT_APPLIED) {
                Event.NOT_SUBMITTED.print(job);
            }
            throw unavailable;
        }
        Event.SUBMITTED.print(job);
    }

    /** Mostly finishes a job, but now and then lets its lease run out, releases it, or first extends it. */
    void work() {
        Claim<String> claim = watchdog.time(this::poll);
        if (claim == null) {
            return;
        }
        String delivery = claim.job() + " " + claim.attempt();
        int choice = ThreadLocalRandom.current().nextInt(20);
        if (choice < 2) {
            Event.DROPPED.print(delivery);
            var _ = choice == 0 && watchdog.time(claim::release);
            return;
        }
        if (choice == 2) {
            var _ = watchdog.time(() -> claim.extend(LEASE));
        }
        Event.ACKNOWLEDGING.print(delivery);
        (watchdog.time(claim::acknowledge) ? Event.ACKNOWLEDGED : Event.STALE).print(delivery);
    }

    private Claim<String> poll() {
        try {
            return jobs.poll(LEASE, WAIT);
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }
}
