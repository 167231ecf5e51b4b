package io.pgas.internal.route;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;

/** The failure of an operation that takes several calls, some of which may have been applied. */
public final class PartialWork {
    private PartialWork() {}

    /** Returns the failure of the whole, which is not safe to repeat even if the call that was {@code lost} is. */
    public static RankUnavailableException failure(RankUnavailableException lost, String reason) {
        RankUnavailableException partial = new RankUnavailableException(lost.rank(), Outcome.UNKNOWN, reason);
        partial.initCause(lost);
        return partial;
    }

    /**
     * Returns the failure of the whole, of the same kind as that of its part, saying how far the work got.
     *
     * @param progress what had been done, in words that follow "after"
     */
    public static PgasException after(String progress, PgasException failure) {
        if (failure instanceof RankUnavailableException lost) {
            String bound = lost.outcome() == Outcome.UNKNOWN ? "at least " : "";
            return failure(lost, "was unavailable after " + bound + progress + " (" + lost.getMessage() + ")");
        }
        if (failure instanceof OutOfGlobalMemoryException) {
            var full = new OutOfGlobalMemoryException("after " + progress + ": " + failure.getMessage());
            full.initCause(failure);
            return full;
        }
        return failure;
    }
}
