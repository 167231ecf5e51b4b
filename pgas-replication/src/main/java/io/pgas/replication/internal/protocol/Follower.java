package io.pgas.replication.internal.protocol;

import io.pgas.internal.wire.MessageBuilder;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.copy.Log;
import io.pgas.replication.internal.protocol.Acknowledgement.Verdict;

/**
 * What a primary knows, in one epoch, of the copy on another holder, and what it has sent there.
 *
 * <p>A copy whose log does not reach the primary's is <i>refilled</i>. The image's pages travel in address order, among the entries,
 * and each lot is taken when both copies have applied the same entries. So the part that has arrived is never a blend of times.
 */
final class Follower {
    private static final int MOST_ENTRY_BYTES = 64 << 10;
    private static final int MOST_PAGE_BYTES = 64 << 10;
    private static final long NO_PAGES = Long.MAX_VALUE;

    /** An append on its way. {@code last} is the last entry of which it has any part. */
    record Sent(Follower follower, int attempt, long time, int flags, long last, boolean hasPages) {}

    /** What the primary adds to an append. */
    record Terms(int flags, long keepFrom, long leaseStart, long leaseNanos) {}

    final Primary primary;
    final Peer peer;

    /** The identity that the copy last gave, or 0. */
    long identity;

    /** How far the log of that copy is known to match, or -1. */
    long matched = -1;

    /** Until when, on this host's clock, that copy's promise certainly holds. */
    long promisedUntil = Long.MIN_VALUE;

    /** When the copy last took an append and was not stuck at an entry, or else when this began to try. */
    long lastSuccess;

    private final Copy copy;
    private final Sessions sessions;

    /** Acknowledgements of earlier attempts are ignored. */
    private int attempt;

    private long next;

    /** How much of that entry has been sent, if it is a {@link LongEntry}. */
    private int nextFrom;

    /** The latest entry that the copy has failed to take. Until it has, the heartbeats that it answers are no success. */
    private long stuckAt = -1;

    private long sentCommitted = -1;
    private long pagesFrom = NO_PAGES;
    private boolean startsRefill;
    private boolean sendsSessions;
    private boolean hasAnswered;
    private boolean urgent = true;
    private boolean pausesUntilHeartbeat;

    /** Whether the copy is being refilled by this attempt, and has yet to say that it is whole. */
    private boolean refillsInFlight;

    private boolean snapshotInFlight;

    /** What was sent before this says nothing about a copy that has since been waited for. */
    private long countsFrom = Long.MIN_VALUE;

    Follower(Primary primary, Peer peer, Copy copy, Sessions sessions, long now) {
        this.primary = primary;
        this.peer = peer;
        this.copy = copy;
        this.sessions = sessions;
        this.next = copy.applied() + 1;
        this.lastSuccess = now;
    }

    Member member() {
        return new Member(peer.rank, identity);
    }

    boolean is(Member member) {
        return peer.rank == member.rank() && identity == member.identity();
    }

    /** Tells whether the copy has said who it is. */
    boolean hasAnswered() {
        return hasAnswered;
    }

    boolean isBeingRefilled() {
        return startsRefill || pagesFrom != NO_PAGES;
    }

    /** Returns the first entry that this copy may still need, or that its next append must name. */
    long firstNeeded() {
        return matched < 0 ? next - 1 : Math.min(matched, next - 1);
    }

    /** Has an append go out, even with nothing in it. */
    void prompt() {
        urgent = true;
    }

    /** Counts only the promises that the copy makes from now on. */
    void renewPromise(long now) {
        promisedUntil = Long.MIN_VALUE;
        countsFrom = now;
        prompt();
    }

    boolean hasNews(boolean mayTakePages) {
        return !pausesUntilHeartbeat && (urgent || next <= copy.log().last() || (mayTakePages && isBeingRefilled()));
    }

    boolean lacksCommit() {
        return sentCommitted < copy.applied() && !pausesUntilHeartbeat;
    }

    /** Writes the next append. */
    Sent write(MessageBuilder out, Terms terms, boolean mayTakePages, long now) {
        Log log = copy.log();
        if (startsRefill || next <= log.first()) {
            startOver(startsRefill);
        }
        boolean hasPiece = !pausesUntilHeartbeat && next <= log.last() && LongEntry.isLong(log, next);
        long last = pausesUntilHeartbeat ? next - 1 : lastThatFits(log);
        boolean hasSessions = sendsSessions && last == log.last();
        MessageBuilder pages = null;
        long pagesTo = pagesFrom;
        if (mayTakePages && pagesFrom != NO_PAGES && last >= copy.applied()) {
            pages = new MessageBuilder();
            pagesTo = copy.readPages(pagesFrom, MOST_PAGE_BYTES, pages);
        }
        int flags = terms.flags | (startsRefill ? Append.REFILL : 0) | (hasSessions ? Append.HAS_SESSIONS : 0);
        flags |= hasPiece ? Append.PIECE : 0;
        sentCommitted = Math.min(copy.applied(), last);
        new Append(
                        flags,
                        copy.epoch(),
                        next - 1,
                        log.epochAt(next - 1),
                        sentCommitted,
                        terms.keepFrom,
                        terms.leaseStart,
                        terms.leaseNanos,
                        identity,
                        pagesFrom,
                        pagesTo)
                .write(out);
        int part = out.skip(Integer.BYTES);
        if (hasPiece) {
            nextFrom = LongEntry.writePiece(log, next, nextFrom, out);
            next += nextFrom == 0 ? 1 : 0;
        }
        for (; next <= last; next++) {
            int length = log.lengthAt(next);
            int offset = out.putLong(log.epochAt(next)).putInt(length).skip(length);
            log.read(next, 0, out.array(), offset, length);
        }
        part = endPart(out, part);
        if (hasSessions) {
            sessions.writeSnapshot(out);
        }
        part = endPart(out, part);
        out.putIntAt(part, pages == null ? 0 : pages.length());
        if (pages != null) {
            out.put(pages.build());
        }
        pagesFrom = pagesTo;
        sendsSessions &= !hasSessions;
        startsRefill = false;
        urgent = false;
        return new Sent(this, attempt, now, flags, hasPiece ? last + 1 : last, pages != null);
    }

    /** Takes an acknowledgement, and tells whether the copy took the append. */
    boolean onAcknowledged(Sent sent, Acknowledgement answer, boolean isMember, long now) {
        if (sent.attempt != attempt) {
            return false;
        }
        hasAnswered = true;
        if (answer.identity() != identity) {
            identity = answer.identity();
            matched = -1;
            promisedUntil = Long.MIN_VALUE;
        }
        if (answer.verdict() == Verdict.FAILED || answer.verdict() == Verdict.DEPOSED) {
            stuckAt = Math.max(stuckAt, sent.last);
            onFailed(sent);
            return false;
        }
        pausesUntilHeartbeat = false;
        boolean refilling = isBeingRefilled() || refillsInFlight;
        if (answer.verdict() == Verdict.DIFFERS || (identity == 0 && !refilling)) {
            boolean reaches = identity != 0 && answer.index() >= copy.log().first();
            // A member has every committed entry, and must never be emptied.
            startOver(!reaches && !isMember);
            next = reaches ? Math.min(answer.index(), copy.applied()) + 1 : next;
            return false;
        }
        refillsInFlight &= identity == 0;
        if (answer.index() >= stuckAt) {
            lastSuccess = now;
        }
        matched = Math.max(matched, answer.index());
        if (sent.time >= countsFrom && (sent.flags & Append.REVOKE) == 0) {
            promisedUntil = Math.max(promisedUntil, sent.time + Timing.allowingForDrift(Timing.PROMISE));
        }
        if (answer.verdict() == Verdict.LACKS_SESSIONS && !snapshotInFlight) {
            sendsSessions = true;
            snapshotInFlight = true;
            prompt();
        }
        snapshotInFlight &= (sent.flags & Append.HAS_SESSIONS) == 0;
        return true;
    }

    /** Learns that an append may not have arrived. */
    void onFailed(Sent sent) {
        if (sent.attempt == attempt) {
            onLost();
        }
    }

    /** Goes back to what has committed. Only heartbeats go out until one is answered. */
    void onLost() {
        startOver(false);
        pausesUntilHeartbeat = true;
    }

    /** Returns the last of the whole entries that the next append takes. */
    private long lastThatFits(Log log) {
        long last = next - 1;
        for (int bytes = 0; last < log.last() && bytes < MOST_ENTRY_BYTES && !LongEntry.isLong(log, last + 1); ) {
            bytes += log.lengthAt(++last);
        }
        return last;
    }

    private void startOver(boolean refills) {
        attempt++;
        next = copy.applied() + 1;
        nextFrom = 0;
        matched = refills ? -1 : matched;
        startsRefill = refills;
        refillsInFlight = refills;
        pagesFrom = refills ? Layout.IMAGE : NO_PAGES;
        sendsSessions = false;
        snapshotInFlight = false;
        urgent = true;
    }

    /** Fills in the length of a part, and starts the next. */
    private static int endPart(MessageBuilder out, int part) {
        out.putIntAt(part, out.length() - part - Integer.BYTES);
        return out.skip(Integer.BYTES);
    }
}
