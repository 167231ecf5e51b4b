package io.pgas.internal.route;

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
}
