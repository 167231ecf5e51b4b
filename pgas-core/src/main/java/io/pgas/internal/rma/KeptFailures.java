package io.pgas.internal.rma;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The failures of operations that have no future, until a flush takes them: the first for each rank, with a few of the later. */
public final class KeptFailures {
    private static final int MOST_SUPPRESSED = 8;

    private final Map<Integer, RuntimeException> byRank = new LinkedHashMap<>();
    private volatile boolean any;

    public synchronized void keep(int rank, RuntimeException failure) {
        RuntimeException first = byRank.putIfAbsent(rank, failure);
        if (first != null && first.getSuppressed().length < MOST_SUPPRESSED) {
            suppress(first, failure);
        }
        any = true;
    }

    /** Throws and forgets the earliest failure, with those of other ranks suppressed in it. */
    public void throwAny() {
        if (any) {
            throwFor(null);
        }
    }

    /** Throws and forgets a rank's failure. */
    void throwAny(int rank) {
        if (any) {
            throwFor(List.of(rank));
        }
    }

    private synchronized void throwFor(@Nullable Collection<Integer> ranks) {
        RuntimeException first = null;
        for (int rank : ranks == null ? List.copyOf(byRank.keySet()) : ranks) {
            RuntimeException failure = byRank.remove(rank);
            if (first == null) {
                first = failure;
            } else if (failure != null) {
                suppress(first, failure);
            }
        }
        any = !byRank.isEmpty();
        if (first != null) {
            throw first;
        }
    }

    @SuppressWarnings("ReferenceEquality") // All the operations of a batch fail with one exception.
    private static void suppress(RuntimeException first, RuntimeException later) {
        if (first != later && !List.of(first.getSuppressed()).contains(later)) {
            first.addSuppressed(later);
        }
    }
}
