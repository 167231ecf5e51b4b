package io.pgas.internal.network;

/** Decides when the progress thread runs its {@link DutyCycle}, and how it rests in between. Only that thread calls it. */
interface IdlePolicy {
    enum Rest {
        NONE,
        /** On a timer. Replies are left to a caller, and would wake the thread for nothing. */
        STAND_BY,
        /** Until a frame arrives, or a timer of the endpoint is due. */
        ON_SOCKET
    }

    /** Never rests, so that no call waits for a wake-up. It takes a core. */
    IdlePolicy SPINNING = new IdlePolicy() {
        @Override
        public boolean callersStep() {
            return false;
        }

        @Override
        public Rest beforeCycle(long now, boolean asked, boolean callerStepped) {
            return Rest.NONE;
        }

        @Override
        public Rest afterCycle(DutyCycle.Work work) {
            Thread.onSpinWait();
            return Rest.NONE;
        }
    };

    /** Tells whether a caller that waits steps the endpoint itself. Any thread may call this. */
    boolean callersStep();

    /**
     * Returns the rest to take in place of the next cycle.
     *
     * @param asked whether work has been handed to the progress thread since this was last called
     * @param callerStepped whether a caller has stepped the endpoint since then
     */
    Rest beforeCycle(long now, boolean asked, boolean callerStepped);

    /** Returns the rest to take after a cycle. It may spin for a moment first. */
    Rest afterCycle(DutyCycle.Work work);

    /** Returns how long to stand by. */
    default long standByNanos() {
        return DutyCycle.TICK_NANOS;
    }

    /** Learns that the rest after a cycle has ended. */
    default void onRested(Rest rest) {}
}
