package io.pgas.replication.internal.protocol;

import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.ordered.ShardMessages.Call;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.protocol.Acknowledgement.Verdict;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One holder's part in one shard: no copy, a backup or the primary.
 *
 * <p>A copy leads only an epoch that is later than any it has stored. So one that has restarted never resumes an epoch, in which it
 * may have been waiting for a joiner that it has forgotten.
 */
final class Replica {
    private final int shard;
    private final int rank;
    private final Environment environment;
    private final IntFunction<Peer> peers;
    private final Sessions sessions = new Sessions();
    private final LongEntry longEntry = new LongEntry();
    private final Promises promises;
    private final Planner planner;
    private @Nullable Copy copy;
    private @Nullable Primary primary;
    private Lead lead = new Lead(0, 0);
    private boolean failing;

    Replica(int shard, int rank, Environment environment, IntFunction<Peer> peers) {
        this.shard = shard;
        this.rank = rank;
        this.environment = environment;
        this.peers = peers;
        this.promises = new Promises(environment.now());
        this.planner = new Planner(shard, rank, environment, peers);
    }

    /** Returns the latest primary that this holder has heard of. */
    Lead lead() {
        return lead;
    }

    boolean canHandOver(long now) {
        return primary != null && primary.hasSuccessor(now);
    }

    void serve(int kind, ByteBuffer request, Responder responder, long now) {
        Calls calls = primary == null ? null : primary.calls();
        if (primary == null || calls == null) {
            responder.respond(
                    primary == null ? lead.answer(ShardMessages.ELSEWHERE) : ShardMessages.answer(ShardMessages.BUSY));
            return;
        }
        if (kind != ShardMessages.WATCH && Wire.getLong(request) < primary.firstEpoch()) {
            // It may have been delayed, and answered meanwhile by a primary that made no entry for it.
            responder.respond(lead.answer(ShardMessages.ELSEWHERE));
            return;
        }
        if (kind == ShardMessages.OPEN) {
            calls.open(Wire.getLong(request), responder, now);
        } else if (kind == ShardMessages.WATCH) {
            calls.watch(request, responder, now);
        } else {
            calls.call(Call.read(request), responder, now);
        }
        primary.onCalled(now);
    }

    Acknowledgement onAppend(int sender, Append append, Backup.Parts parts, long now) {
        try {
            Acknowledgement answer = follow(sender, append, parts, now);
            failing = false;
            return answer;
        } catch (RuntimeException | OutOfMemoryError failure) {
            sessions.forgetAll();
            report(failure);
            return new Acknowledgement(Verdict.FAILED, copy == null ? 0 : copy.identity(), 0);
        }
    }

    /** Follows the configuration, and proposes the next if it is time to. */
    void review(long now, boolean isLeaving) {
        ShardConfig config = environment.config(shard);
        if (config == null) {
            return;
        }
        try {
            Copy own = findCopy();
            boolean isMember = own != null && config.members().contains(new Member(rank, own.identity()));
            learn(config.lead());
            if (own != null && isMember && config.primary() == rank && config.epoch() > own.epoch()) {
                primary = primary != null
                        ? primary
                        : new Primary(shard, config, own, sessions, promises, environment, peers);
                primary.lead(config, now);
            }
            if (primary != null) {
                primary.onTimer(now);
                planner.reviewAsPrimary(primary, isLeaving, now);
            } else if (own != null && config.epoch() >= own.epoch()) {
                reviewAsBackup(config, isMember, now);
            }
        } catch (RuntimeException | OutOfMemoryError failure) {
            stepDown();
            report(failure);
        }
    }

    /** Forgives the silence of a time during which this process was stopped. */
    void onResumed(long now) {
        planner.onPrimaryHeard(now);
        if (primary != null) {
            primary.onResumed(now);
        }
    }

    private void reviewAsBackup(ShardConfig config, boolean isMember, long now) {
        if (isMember) {
            planner.reviewAsBackup(config, now);
        } else if (planner.isSurplus(config, now)) {
            copy = null;
            sessions.forgetAll();
            environment.removeCopy(shard);
        }
    }

    private Acknowledgement follow(int sender, Append append, Backup.Parts parts, long now) {
        Copy own = findCopy();
        if (append.epoch() < Math.max(lead.epoch(), own == null ? 0 : own.epoch())) {
            return new Acknowledgement(Verdict.DEPOSED, own == null ? 0 : own.identity(), 0);
        }
        learn(new Lead(append.epoch(), sender));
        if (own == null) {
            if (environment.config(shard) == null) {
                // It may yet turn out to be a founder.
                return new Acknowledgement(Verdict.FAILED, 0, 0);
            }
            own = environment.createCopy(shard);
            copy = own;
        }
        if (append.epoch() > own.epoch()) {
            own.raiseEpoch(append.epoch());
        }
        planner.onPrimaryHeard(now);
        if (append.has(Append.TAKE_OVER)) {
            promises.onReleased();
            planner.takeOver(append.epoch(), now);
        } else if (!append.has(Append.REVOKE)) {
            promises.onPromised(now);
        }
        return Backup.follow(own, sessions, longEntry, append, parts, environment);
    }

    private void learn(Lead heard) {
        if (heard.epoch() > lead.epoch()) {
            lead = heard;
            longEntry.discard();
            if (heard.rank() != rank) {
                stepDown();
            }
        }
    }

    void stepDown() {
        Primary former = primary;
        primary = null;
        if (former != null) {
            former.stepDown(lead);
            planner.onPrimaryHeard(environment.now());
        }
    }

    private @Nullable Copy findCopy() {
        if (copy == null) {
            copy = environment.findCopy(shard);
        }
        return copy;
    }

    private void report(Throwable failure) {
        if (!failing) {
            failing = true;
            environment.warn("rank " + rank + " cannot keep its copy of shard " + shard + " up to date", failure);
        }
    }
}
