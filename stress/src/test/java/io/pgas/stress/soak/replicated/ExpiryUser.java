package io.pgas.stress.soak.replicated;

import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import io.pgas.stress.soak.Watchdog;
import io.pgas.stress.soak.replicated.ExpiryHistory.Outcome;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/**
 * One thread's use of a map whose entries expire, which it notes in an {@link ExpiryHistory}. A key names a period and a client, so it
 * is written at most once, and every client can tell which keys are recent.
 */
final class ExpiryUser {
    private static final long PERIOD_NANOS = Duration.ofSeconds(1).toNanos();

    /** Entries are read for so many periods, which is well past their lifetimes. */
    private static final int PERIODS_READ = 8;

    private final Pgas pgas;
    private final int client;
    private final String journals;
    private final Watchdog watchdog;
    private GlobalMap<Long, Long> map;

    /** An earlier life of this client may have written in the period in which this one starts. */
    private long lastWritten = System.nanoTime() / PERIOD_NANOS;

    ExpiryUser(Pgas pgas, int client, String journals, Watchdog watchdog) {
        this.pgas = pgas;
        this.client = client;
        this.journals = journals;
        this.watchdog = watchdog;
    }

    /** Writes this period's entry, or else reads a recent one. Tells whether the service answered. */
    boolean callOnce() {
        try {
            map = map != null
                    ? map
                    : GlobalMap.builder(pgas, "expiring", Codec.LONG, Codec.LONG)
                            .expireAfterAccess(ExpiryHistory.LIFETIME)
                            .open();
            long period = System.nanoTime() / PERIOD_NANOS;
            if (period > lastWritten) {
                lastWritten = period;
                long key = period * RecordedService.CLIENTS + client;
                record(key, () -> write(key));
            } else {
                long key = (period + 1) * RecordedService.CLIENTS
                        - ThreadLocalRandom.current().nextInt(1, PERIODS_READ * RecordedService.CLIENTS);
                record(key, () -> map.get(key) != null ? Outcome.PRESENT : Outcome.ABSENT);
            }
            return true;
        } catch (RankUnavailableException _) {
            return false;
        }
    }

    private Outcome write(long key) {
        if (ExpiryHistory.hasOwnLifetime(key)) {
            map.set(key, key, ExpiryHistory.LIFETIME);
        } else {
            map.set(key, key);
        }
        return Outcome.WRITTEN;
    }

    private void record(long key, Supplier<Outcome> call) {
        long start = System.nanoTime();
        Outcome outcome = watchdog.time(call);
        ExpiryHistory.append(journals, new ExpiryHistory.Call(key, outcome, start, System.nanoTime()));
    }
}
