package io.pgas.internal.route;

import org.jspecify.annotations.Nullable;

/** Tells a waiter which ranks it is no use waiting for. */
public interface Absences {
    /** Tells whether a rank has closed or is lost, and starts watching it. */
    @Nullable
    Absence absenceOf(int rank);

    /** Says what became of a rank, in words that follow its number. */
    default String describe(Absence absence) {
        String loss = loss(absence.rank());
        return loss != null ? loss : absence.lost() ? "is lost, or did not answer" : "has closed or failed";
    }

    /** Says why a rank is lost, if this rank knows. */
    @Nullable
    String loss(int rank);
}
