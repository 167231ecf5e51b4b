package io.pgas.replication.internal.protocol;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Entries;
import io.pgas.replication.internal.copy.Log;
import io.pgas.replication.internal.protocol.Acknowledgement.Verdict;
import io.pgas.replication.internal.protocol.Follower.Sent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A copy while it leads its shard, through one epoch or several in a row. It decides what has committed, and holds the lease.
 *
 * <p><b>Correctness.</b> {@code stress/model/replication.pml} checks these rules, and that each is needed.
 *
 * <ul>
 *   <li>An entry commits when every <i>awaited</i> copy has acknowledged it in this epoch. Those are the members, and a joiner from
 *       before it is proposed until the epoch ends. So every member of every later configuration has it, and one of them will
 *       refuse this primary before another commits anything.
 *   <li>Each acknowledgement is a {@linkplain Promises promise}. The lease lasts as long as the earliest of the awaited copies'
 *       promises, and a backup's read lease no longer than that.
 *   <li>An epoch commits nothing until the older leases have ended, and begins with an empty entry. That displaces what backups have
 *       and this copy lacks, so that it cannot take effect later.
 * </ul>
 */
final class Primary {
    /** A joiner is waited for once it lacks no more than this, so that writers hardly notice. */
    private static final int CAUGHT_UP_BYTES = 256 << 10;

    /** For a copy that is away, the log is kept up to a quarter of the image's size, within these bounds. */
    private static final long LEAST_KEPT_BYTES = 64 << 10;

    private static final long MOST_KEPT_BYTES = 128 << 20;

    private enum Stage {
        /** The epoch's first entry has yet to commit. */
        STARTING,
        SERVING,
        /** It takes no new calls, and finishes those that it has. */
        DRAINING,
        /** It ends the leases, and then tells its successor to take over. */
        HANDING_OVER
    }

    private final int shard;
    private final int rank;
    private final long firstEpoch;
    private final Copy copy;
    private final Sessions sessions;
    private final Promises promises;
    private final Environment environment;
    private final IntFunction<Peer> peers;
    private final List<Follower> followers = new ArrayList<>();
    private final List<Member> awaited = new ArrayList<>();
    private ShardConfig config;
    private Stage stage = Stage.STARTING;
    private @Nullable Calls calls;
    private long firstOfEpoch;
    private long notBefore;
    private long leaseEnd = Long.MIN_VALUE;
    private long transitionStart;
    private int successor = -1;
    private boolean deposed;

    Primary(
            int shard,
            ShardConfig config,
            Copy copy,
            Sessions sessions,
            Promises promises,
            Environment environment,
            IntFunction<Peer> peers) {
        this.shard = shard;
        this.rank = config.primary();
        this.firstEpoch = config.epoch();
        this.config = config;
        this.copy = copy;
        this.sessions = sessions;
        this.promises = promises;
        this.environment = environment;
        this.peers = peers;
    }

    int shard() {
        return shard;
    }

    /** Returns the epoch since which this copy has led without a break. */
    long firstEpoch() {
        return firstEpoch;
    }

    ShardConfig config() {
        return config;
    }

    /** Begins an epoch. Calls that are under way carry on in it. */
    void lead(ShardConfig next, long now) {
        dropFollowers();
        setLease(Long.MIN_VALUE);
        config = next;
        stage = Stage.STARTING;
        successor = -1;
        deposed = false;
        copy.raiseEpoch(next.epoch());
        awaited.clear();
        awaited.addAll(next.members().subList(1, next.members().size()));
        notBefore = promises.endOfOlderLeases(next);
        firstOfEpoch = Long.MAX_VALUE;
        appendEmptyEntry();
        firstOfEpoch = copy.log().last();
        awaited.forEach(member -> follow(member.rank(), now));
    }

    void stepDown(Lead next) {
        dropFollowers();
        setLease(Long.MIN_VALUE);
        sessions.onDeposed();
        if (calls != null) {
            calls.abandon(next);
        }
    }

    /** Returns what runs calls, or null if none may start now. */
    @Nullable
    Calls calls() {
        return stage == Stage.DRAINING || stage == Stage.HANDING_OVER ? null : calls;
    }

    /** Sends what a call has appended, or else its answer if that is true already. */
    void onCalled(long now) {
        if (copy.applied() < copy.log().last()) {
            followers.forEach(follower -> follower.peer.onNews());
        } else if (calls != null) {
            calls.release(now < leaseEnd);
        }
    }

    void onAcknowledged(Sent sent, Acknowledgement answer, long now) {
        Follower follower = sent.follower();
        if (!followers.contains(follower)) {
            return;
        }
        deposed |= answer.verdict() == Verdict.DEPOSED;
        boolean isAwaited = awaited.contains(new Member(follower.peer.rank, answer.identity()));
        if (follower.onAcknowledged(sent, answer, isAwaited, now) && (sent.flags() & Append.REVOKE) != 0) {
            promises.onRevoked(follower.member());
            if ((sent.flags() & Append.TAKE_OVER) == 0 && !promises.hasGrants(now)) {
                promptAll();
            }
        }
        advance(now);
    }

    void onTimer(long now) {
        advance(now);
        if (stage == Stage.SERVING && calls != null) {
            calls.onTimer(now);
            Log log = copy.log();
            if (log.hasGrown() && log.first() == log.last()) {
                // The last entry is always kept, and would keep the log long.
                appendEmptyEntry();
            }
            onCalled(now);
        }
    }

    Follower.Terms termsFor(Follower follower, long now) {
        long keepFrom = copy.log().first();
        if (stage == Stage.HANDING_OVER) {
            boolean takesOver = follower.peer.rank == successor && !promises.hasGrants(now);
            return new Follower.Terms(Append.REVOKE | (takesOver ? Append.TAKE_OVER : 0), keepFrom, 0, 0);
        }
        Peer peer = follower.peer;
        if (leaseEnd <= now || !config.members().contains(follower.member())) {
            return new Follower.Terms(0, keepFrom, 0, 0);
        }
        // The backup read its clock before this host heard of it, so its lease ends no later than this one.
        promises.onGranted(follower.member(), leaseEnd);
        return new Follower.Terms(0, keepFrom, peer.clock, Timing.allowingForDrift(leaseEnd - peer.lastHeard));
    }

    /** Tells whether all is settled: it serves, and waits for no joiner. */
    boolean isSteady() {
        return stage == Stage.SERVING && joiner() == null;
    }

    /** Tells whether a copy has refused this epoch, so that there is nothing to do but wait for word of the next. */
    boolean isDeposed() {
        return deposed;
    }

    /** Tells whether a handover or the joining of a copy has been under way for too long. Only a new epoch ends either. */
    boolean isStuck(long now) {
        return (successor >= 0 || joiner() != null) && now - transitionStart > Timing.TRANSITION;
    }

    /** Tells whether a member has been silent for too long, or its holder now has another copy. */
    boolean hasFailed(Member member, long now) {
        Follower follower = followerOn(member.rank());
        return follower != null
                && ((follower.hasAnswered() && !follower.is(member)) || now - follower.lastSuccess > Timing.SILENCE);
    }

    /** Tells whether a member that is not leaving too could take over. */
    boolean hasSuccessor(long now) {
        return config.members().stream()
                .anyMatch(member ->
                        member.rank() != rank && !hasFailed(member, now) && !peers.apply(member.rank()).isLeaving);
    }

    /** Forgives the silence of a time during which this process was stopped. */
    void onResumed(long now) {
        followers.forEach(follower -> follower.lastSuccess = now);
        transitionStart = now;
    }

    /**
     * Brings the copy on a rank up to date, and stops doing so for any other that is no member. Returns it once it may be proposed.
     *
     * @param candidate a rank, or -1 for none
     */
    @Nullable
    Member recruit(int candidate, long now) {
        Member joiner = joiner();
        if (joiner != null) {
            Follower follower = followerOf(joiner);
            boolean isReady = follower != null
                    && follower.matched >= Math.max(copy.applied(), firstOfEpoch)
                    && follower.promisedUntil > now;
            return isReady ? joiner : null;
        }
        for (Follower other : List.copyOf(followers)) {
            if (other.peer.rank != candidate && !config.hasRank(other.peer.rank)) {
                followers.remove(other);
                other.peer.followers.remove(other);
            }
        }
        if (candidate >= 0 && successor < 0) {
            awaitIfCaughtUp(follow(candidate, now), now);
        }
        return null;
    }

    /** Starts to pass the lead to a member. */
    void handOver(int member, long now) {
        successor = member;
        transitionStart = now;
        stage = Stage.DRAINING;
        advance(now);
    }

    private void awaitIfCaughtUp(Follower follower, long now) {
        Member joiner = follower.member();
        if (now >= notBefore
                && follower.identity != 0
                && !awaited.contains(joiner)
                && follower.matched >= copy.log().first()
                && now - follower.lastSuccess < 2 * Timing.HEARTBEAT
                && copy.log().bytesAfter(follower.matched)
                        <= CAUGHT_UP_BYTES + copy.log().bytesAfter(copy.applied())) {
            // A read lease that is out already may outlast the promises that the joiner has made so far.
            follower.renewPromise(now);
            follower.peer.onNews();
            awaited.add(joiner);
            transitionStart = now;
            setLease(Long.MIN_VALUE);
        }
    }

    /** Applies what has committed, renews the lease, and answers. */
    private void advance(long now) {
        long committed = copy.log().last();
        long promised = Long.MAX_VALUE;
        for (Member member : awaited) {
            Follower follower = followerOf(member);
            committed = Math.min(committed, follower == null ? -1 : follower.matched);
            promised = Math.min(promised, follower == null ? Long.MIN_VALUE : follower.promisedUntil);
        }
        if (now >= notBefore && committed >= firstOfEpoch) {
            copy.applyTo(committed);
            if (stage == Stage.STARTING) {
                beginServing(now);
            }
        }
        if (stage == Stage.SERVING || stage == Stage.DRAINING) {
            setLease(promised);
        }
        if (calls != null) {
            calls.release(now < leaseEnd);
        }
        if (stage == Stage.DRAINING && copy.applied() == copy.log().last() && (calls == null || calls.isIdle())) {
            stage = Stage.HANDING_OVER;
            setLease(Long.MIN_VALUE);
            promptAll();
        }
        trimLog();
    }

    private void beginServing(long now) {
        stage = Stage.SERVING;
        if (calls == null) {
            sessions.onLeading(now);
            calls = new Calls(shard, rank, copy, sessions, environment, this::admit);
        }
        promptAll();
    }

    private void trimLog() {
        Log log = copy.log();
        long keepFrom = copy.applied();
        for (Follower follower : followers) {
            keepFrom = Math.min(keepFrom, follower.firstNeeded());
        }
        boolean isAnyAway = config.members().size() < ShardConfig.COPIES;
        keepFrom = isAnyAway && hasRoomToSpare() ? log.first() : Math.max(keepFrom, log.first());
        if (keepFrom < copy.applied()) {
            long most = Math.clamp(copy.reservedBytes() / 4, LEAST_KEPT_BYTES, MOST_KEPT_BYTES)
                    + log.bytesAfter(copy.applied());
            // A copy that is being refilled would have to start again, and might never finish.
            most = followers.stream().anyMatch(Follower::isBeingRefilled) ? Math.max(most, MOST_KEPT_BYTES / 8) : most;
            while (keepFrom < copy.applied() && log.bytesAfter(keepFrom) > most) {
                keepFrom++;
            }
        }
        copy.dropBefore(keepFrom);
    }

    /**
     * A shard may grow only as far as all its copies can, since a backup cannot refuse an entry without leaving the set. The other
     * primaries draw on the same room unseen, so what this holder has on its way may take only a share of it.
     */
    private void admit(long bytes) {
        requireRoom(rank, environment.room(), openBytes(), bytes);
        for (Follower follower : followers) {
            if (isAwaited(follower)) {
                long open = follower.peer.followers.stream()
                        .mapToLong(each -> each.primary.openBytes())
                        .sum();
                requireRoom(rank, environment.room(), open, bytes);
                requireRoom(follower.peer.rank, follower.peer.room, open, bytes);
            }
        }
    }

    /** Returns the room that a backup needs for what has yet to commit, the open operation included. */
    private long openBytes() {
        return copy.log().bytesAfter(copy.applied()) + (calls == null ? 0 : calls.openGrowth());
    }

    private static void requireRoom(int holder, long room, long open, long bytes) {
        if (room / ShardConfig.COPIES - open < bytes) {
            throw new OutOfGlobalMemoryException("cannot reserve " + bytes + " bytes, because the copies on rank "
                    + holder + " have room for " + Math.max(0, room) + ", of which the writes under way may take a"
                    + " third; free some memory, raise PGAS_HEAP_LIMIT or enlarge PGAS_DIR");
        }
    }

    /** Tells whether every member could afford a longer log. */
    private boolean hasRoomToSpare() {
        long spare = copy.reservedBytes();
        return environment.room() > spare
                && followers.stream().allMatch(follower -> !isAwaited(follower) || follower.peer.room > spare);
    }

    private boolean isAwaited(Follower follower) {
        return awaited.stream().anyMatch(follower::is);
    }

    private @Nullable Member joiner() {
        return awaited.size() == config.members().size() ? awaited.getLast() : null;
    }

    private void appendEmptyEntry() {
        copy.appendOwn(Entries.begin(new MessageBuilder(), 0).build());
    }

    private void setLease(long end) {
        if (end != leaseEnd || end == Long.MIN_VALUE) {
            leaseEnd = end;
            copy.setLease(end);
        }
    }

    private void promptAll() {
        for (Follower follower : followers) {
            follower.prompt();
            follower.peer.onNews();
        }
    }

    private Follower follow(int other, long now) {
        Follower follower = followerOn(other);
        if (follower == null) {
            follower = new Follower(this, peers.apply(other), copy, sessions, now);
            followers.add(follower);
            follower.peer.followers.add(follower);
            follower.peer.onNews();
        }
        return follower;
    }

    private @Nullable Follower followerOn(int other) {
        for (Follower follower : followers) {
            if (follower.peer.rank == other) {
                return follower;
            }
        }
        return null;
    }

    private @Nullable Follower followerOf(Member member) {
        Follower follower = followerOn(member.rank());
        return follower != null && follower.is(member) ? follower : null;
    }

    private void dropFollowers() {
        followers.forEach(follower -> follower.peer.followers.remove(follower));
        followers.clear();
    }
}
