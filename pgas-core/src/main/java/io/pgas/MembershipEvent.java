package io.pgas;

/** A change in whether a rank runs, as one process sees it. Immutable. See {@link Pgas#addMembershipListener}. */
public final class MembershipEvent {
    private final int rank;
    private final boolean up;
    private final long incarnation;
    private final String reason;

    /** Creates an event, for instance to test a listener. */
    public MembershipEvent(int rank, boolean up, long incarnation, String reason) {
        this.rank = rank;
        this.up = up;
        this.incarnation = incarnation;
        this.reason = reason;
    }

    /** Returns the rank that came up or went down. */
    public int rank() {
        return rank;
    }

    /**
     * Tells whether the rank is running and in touch. A service's rank that is down can still be used by those who map
     * it.
     */
    public boolean isUp() {
        return up;
    }

    /** Returns how many times the rank had started on its heap when it was last up, or 0 if it never was. */
    public long incarnation() {
        return incarnation;
    }

    /** Says, for people, why the rank is down; empty if it is up. */
    public String reason() {
        return reason;
    }

    /** Describes the event in a sentence, for people. */
    @Override
    public String toString() {
        return "rank " + rank + (up ? " is up (incarnation " + incarnation + ")" : " " + reason);
    }
}
