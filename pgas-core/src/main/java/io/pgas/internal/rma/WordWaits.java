package io.pgas.internal.rma;

import io.pgas.RankUnavailableException;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.memory.EventCounts;
import io.pgas.internal.memory.Spinner;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Absences;
import io.pgas.internal.route.Deadline;
import io.pgas.internal.route.DeadlineExceededException;
import io.pgas.internal.route.Route;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits until a word meets a condition. A signal advances the word's event count. Other writes do not, which keeps them fast, so a sleeper
 * also looks again after an eighth of the time that it has waited so far.
 */
public final class WordWaits {
    private static final int ANYBODY = -1;
    private static final long SHORTEST_SLEEP_NANOS = 200_000;
    private static final long LONGEST_SLEEP_NANOS = 20_000_000;

    private record Reading(Route route, int ticket, long value) {}

    private final LongFunction<Route> routing;
    private final LongPredicate isMapped;
    private final Absences peers;
    private final Spinner spinner = new Spinner();

    /** Takes the way from a pointer to its route, and a test for whether that is already known and mapped. */
    public WordWaits(LongFunction<Route> routing, LongPredicate isMapped, Absences peers) {
        this.routing = routing;
        this.isMapped = isMapped;
        this.peers = peers;
    }

    /**
     * Blocks a platform thread while a word that only signals change holds {@code seen}. It neither spins nor looks again often, and
     * may return early.
     */
    public static void sleepUntilSignal(FormattedHeap heap, long pointer, long seen) {
        int event = Words.eventOf(pointer);
        int ticket = heap.events().arm(event);
        if (heap.word(WordOp.GET, pointer, 0, 0) == seen) {
            heap.events().sleep(event, ticket, EventCounts.RECHECK_NANOS);
        }
    }

    /** Returns the value that met the condition, or nothing once {@code nanos} have passed. */
    public OptionalLong awaitFor(long pointer, LongPredicate condition, long nanos) {
        return await(pointer, condition, nanos, ANYBODY);
    }

    /** Returns the value that met the condition, or throws once {@code writer} has gone. */
    public long awaitFrom(long pointer, LongPredicate condition, int writer) {
        return await(pointer, condition, Long.MAX_VALUE, writer).orElseThrow();
    }

    private OptionalLong await(long pointer, LongPredicate condition, long nanos, int writer) {
        long start = System.nanoTime();
        if (isMapped.test(pointer) && routing.apply(pointer).heap() instanceof FormattedHeap heap) {
            do {
                long value = heap.access().word(WordOp.GET, pointer, 0, 0);
                if (condition.test(value)) {
                    return OptionalLong.of(value);
                }
                if (nanos <= 0) {
                    return OptionalLong.empty();
                }
            } while (spinner.spin(start));
        }
        return sleepUntil(pointer, condition, nanos, writer);
    }

    private OptionalLong sleepUntil(long pointer, LongPredicate condition, long nanos, int writer) {
        Deadline deadline = Deadline.after(nanos);
        try (WaitPacer pacer = new WaitPacer()) {
            while (true) {
                // Asked before the word is read: a rank completes its writes before it leaves.
                Absence absence = writer != ANYBODY && pacer.isLivenessCheckDue() ? peers.absenceOf(writer) : null;
                long left = deadline.remainingNanos();
                Reading reading = read(pointer, deadline);
                if (reading == null) {
                    if (deadline.hasPassed()) {
                        return OptionalLong.empty();
                    }
                    pacer.pause(Math.min(LONGEST_SLEEP_NANOS, deadline.remainingNanos()));
                    continue;
                }
                long value = reading.value;
                if (condition.test(value)) {
                    return OptionalLong.of(value);
                }
                if (absence != null) {
                    throw new RankUnavailableException(
                            writer,
                            RankUnavailableException.Outcome.NOT_APPLIED,
                            peers.describe(absence) + ", so the awaited word, which holds " + value
                                    + ", will not change");
                }
                if (left <= 0) {
                    return OptionalLong.empty();
                }
                long sleep = Math.clamp(pacer.elapsedNanos() / 8, SHORTEST_SLEEP_NANOS, LONGEST_SLEEP_NANOS);
                pacer.sleep(
                        reading.route,
                        Words.eventOf(pointer),
                        reading.ticket,
                        Math.min(sleep, deadline.remainingNanos()));
            }
        }
    }

    /** Arms the word's event count and reads the word, or returns null if its rank is silent. */
    private @Nullable Reading read(long pointer, Deadline deadline) {
        Supplier<Reading> read = () -> {
            Route route = routing.apply(pointer);
            ByteBuffer watched = MemoryHandler.watch(route, pointer);
            return new Reading(route, watched.getInt(), watched.getLong());
        };
        try {
            return deadline.remainingNanos() == Long.MAX_VALUE ? read.get() : deadline.apply(read);
        } catch (DeadlineExceededException silent) {
            return null;
        }
    }
}
