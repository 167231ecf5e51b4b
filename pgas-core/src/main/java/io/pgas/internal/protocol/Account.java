package io.pgas.internal.protocol;

/** What the {@link Budget} knows of one connection: what it waits for, and when its peer was last heard. */
final class Account {
    final Reservation receiving;
    final Reservation replying;

    private final Budget budget;
    private final Runnable onRoom;
    private final Runnable onEvicted;
    private long lastHeard;

    Account(Budget budget, Budget.Use receiving, Runnable onRoom, Runnable onEvicted) {
        this.budget = budget;
        this.onRoom = onRoom;
        this.onEvicted = onEvicted;
        this.receiving = new Reservation(this, receiving);
        this.replying = new Reservation(this, Budget.Use.SENDING_REPLY);
        this.lastHeard = budget.now();
    }

    Budget budget() {
        return budget;
    }

    boolean isWaiting() {
        return receiving.isWaiting() || replying.isWaiting();
    }

    void onHeard() {
        lastHeard = budget.now();
    }

    long silentNanos() {
        return budget.now() - lastHeard;
    }

    void wake() {
        onRoom.run();
    }

    void evict() {
        onEvicted.run();
    }

    void cancelReservations() {
        receiving.withdraw();
        replying.withdraw();
    }
}
