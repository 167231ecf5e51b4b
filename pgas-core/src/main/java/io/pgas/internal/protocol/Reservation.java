package io.pgas.internal.protocol;

import org.jspecify.annotations.Nullable;

/** A connection's request for room in one {@link Share} of the {@link Budget}, with its place in that share's line. */
final class Reservation {
    private final Account account;
    private final Budget.Use use;
    private @Nullable Share awaited;
    private int awaitedBytes;

    Reservation(Account account, Budget.Use use) {
        this.account = account;
        this.use = use;
    }

    Account account() {
        return account;
    }

    Share shareFor(int bytes) {
        return account.budget().share(use, bytes);
    }

    /** Tells whether there is room for a long message, and it is this connection's turn. */
    boolean mayTake(int bytes) {
        // A reply that is gathered from several values passes through shorter lengths, and must not lose its turn over
        // those.
        return shareFor(bytes).admits(this) || (bytes <= awaitedBytes && isWaiting() && !isBlocked());
    }

    boolean isWaiting() {
        return awaited != null;
    }

    /** Tells whether this is waiting, and its turn has yet to come. */
    boolean isBlocked() {
        return awaited != null && !awaited.admits(this);
    }

    /** Joins the line, or stays in it. The connection gets attention when its turn comes. */
    void await(int bytes) {
        Share share = shareFor(bytes);
        awaitedBytes = bytes;
        if (!share.equals(awaited)) {
            withdraw();
            share.join(this);
            awaited = share;
            account.budget().reviewSoon();
        }
    }

    void withdraw() {
        Share share = awaited;
        if (share != null) {
            awaited = null;
            share.leave(this);
        }
    }
}
