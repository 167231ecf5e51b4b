package io.pgas.replication.internal.protocol;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.ordered.ShardMessages.Call;
import io.pgas.internal.ordered.ShardMessages.Lead;
import io.pgas.internal.route.Failures;
import io.pgas.internal.route.Handler;
import io.pgas.internal.route.HandlerIds;
import io.pgas.internal.route.Responder;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Entries;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.protocol.Sessions.Session;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Runs callers' operations on a primary, turns their changes into entries, and holds each answer back until it is true.
 *
 * <p><b>Correctness.</b> An operation sees every entry before it. If it changes something, it takes effect when its entry commits.
 * If not, its answer leaves once the entries that it saw have committed, and at a moment when the primary has its lease. No other
 * primary had then committed anything, so what it saw was the shard's state at some time during the call.
 */
final class Calls {
    /** Callers are put off while this much of the log has yet to commit. */
    private static final int MOST_OPEN_BYTES = 4 << 20;

    /** A caller is put off while it may lack this much of its answers, which every copy may have to keep. */
    private static final int MOST_OWED_BYTES = 8 << 20;

    private static final long MAINTENANCE_NANOS = 2_000_000_000;

    /** No shard starts a step of housekeeping once its holder's tick has taken this long, so that their steps do not add up. */
    private static final long BUSY_TICK_NANOS = 10_000_000;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Held(long index, boolean needsLease, Responder responder, byte[] answer) {}

    private final int shard;
    private final int rank;
    private final Copy copy;
    private final Sessions sessions;
    private final Environment environment;
    private final Overlay.Quota quota;
    private final Overlay overlay;
    private final Queue<Held> held = new ArrayDeque<>();
    private final MessageBuilder entry = new MessageBuilder();
    private final MessageBuilder changes = new MessageBuilder();
    private final Conditions conditions = new Conditions(this::nanosUntilTrue);
    private final Snapshots snapshots;
    private ShardMachine machine;
    private long nextMaintenance;
    private long nextUpkeep;
    private long lookedAt;
    private long maintainedThrough;

    /** Starts on a copy that has applied all entries that change anything. */
    Calls(int shard, int rank, Copy copy, Sessions sessions, Environment environment, Overlay.Quota quota) {
        this.shard = shard;
        this.rank = rank;
        this.copy = copy;
        this.sessions = sessions;
        this.environment = environment;
        this.quota = quota;
        this.overlay = copy.newOverlay(quota);
        this.machine = environment.newMachine(shard, overlay);
        this.snapshots = new Snapshots(copy, frozen -> environment.newMachine(shard, frozen));
    }

    void open(long ended, Responder responder, long now) {
        Sessions.noteOpen(Entries.begin(entry, 0), ended);
        appendNote(now);
        hold(
                false,
                responder,
                ShardMessages.answer(
                                ShardMessages.RESULT, Wire.ofLong(copy.log().last()))
                        .array());
    }

    void call(Call call, Responder responder, long now) {
        Session session = sessions.find(call.session());
        if (session == null) {
            // A deposed primary may just not have heard of it.
            hold(true, responder, new byte[] {ShardMessages.NO_SESSION});
            return;
        }
        session.lastUsed = now;
        session.acknowledge(call.answered());
        boolean isNext = call.sequence() == session.last() + 1;
        if (call.sequence() > session.answered() && call.sequence() <= session.last()) {
            hold(true, responder, session.answer(call.sequence()));
        } else if (isNext && call.handler() == HandlerIds.SNAPSHOTS && session.keptBytes() <= MOST_OWED_BYTES) {
            serveSnapshot(call, session, responder, now);
        } else if (isNext && !isOverloaded(session) && !snapshots.isPausing(now)) {
            run(call, session, responder, now);
        } else if (session.last() > session.answered()) {
            // A refusal ends the caller's round, so it must not overtake the answers before it.
            hold(false, responder, new byte[] {ShardMessages.BUSY});
        } else {
            responder.respond(ShardMessages.answer(ShardMessages.BUSY));
        }
    }

    /** Takes a subscription or a relay, after its kind and its shard. */
    void watch(ByteBuffer request, Responder responder, long now) {
        boolean subscribes = Wire.getByte(request) != 0;
        ByteBuffer condition = request.duplicate().order(request.order());
        long subject = machine.handler(Wire.getByte(condition)).subject(condition);
        conditions.watch(subject, request, subscribes ? responder : null, now);
        if (!subscribes) {
            responder.respond(Wire.wrap(new byte[] {ShardMessages.RESULT, 0}));
        }
    }

    void onTimer(long now) {
        conditions.onTimer(now);
        if (!snapshots.isPausing(now) && now >= nextUpkeep && hasTimeToMaintain(now) && machine.needsUpkeep()) {
            upkeep();
        }
        if (!snapshots.isPausing(now)
                && now >= nextMaintenance
                && copy.log().last() > maintainedThrough
                && hasTimeToMaintain(now)) {
            maintain();
        }
        for (long id : sessions.idleSince(now - Timing.SESSION)) {
            Sessions.noteEnd(Entries.begin(entry, 0), id);
            appendNote(now);
        }
    }

    /** Sends the answers that have become true. */
    void release(boolean hasLease) {
        overlay.onApplied(copy.applied());
        for (Held first = held.peek();
                first != null && first.index <= copy.applied() && (hasLease || !first.needsLease);
                first = held.peek()) {
            held.remove().responder.respond(Wire.wrap(first.answer));
        }
    }

    /** Returns by how much the image will have grown once the whole log, and the open operation, have been applied. */
    long openGrowth() {
        return Math.max(0, overlay.reservedBytes() - copy.reservedBytes());
    }

    boolean isIdle() {
        return held.isEmpty();
    }

    /** Sends every caller that waits to the next primary, which knows whether its call has taken effect. */
    void abandon(Lead successor) {
        snapshots.releaseAll();
        conditions.abandon(successor);
        for (Held first = held.poll(); first != null; first = held.poll()) {
            first.responder.respond(successor.answer(ShardMessages.DEPOSED));
        }
    }

    private boolean isOverloaded(Session session) {
        // Short entries are not held to the quota, so in a full holder they must stay within the log's steady part.
        long share = environment.room() / Replication.SHARDS;
        long mostOpen = Math.clamp(share, copy.log().steadyBytes() / 4, MOST_OPEN_BYTES);
        return copy.log().bytesAfter(copy.applied()) > mostOpen || session.keptBytes() > MOST_OWED_BYTES;
    }

    private boolean hasTimeToMaintain(long tickStart) {
        return environment.now() - tickStart < BUSY_TICK_NANOS
                && copy.log().bytesAfter(copy.applied()) <= MOST_OPEN_BYTES;
    }

    /** To its session this is an operation that changes nothing. */
    private void serveSnapshot(Call call, Session session, Responder responder, long now) {
        byte[] answer;
        try {
            answer = answer(request -> snapshots.serve(request, now), call.request());
        } catch (Error failure) {
            answer = failure(failure);
        }
        session.add(answer);
        hold(true, responder, answer);
    }

    private void run(Call call, Session session, Responder responder, long now) {
        long index = copy.log().last() + 1;
        long subject = 0;
        byte[] answer;
        // A call whose entry is in the log and whose answer is not in its session would run again.
        session.reserveAnswer();
        overlay.begin(index);
        try {
            Handler handler = machine.handler(call.handler());
            long stripes = handler.stripes(call.request());
            subject = handler.subject(call.request());
            answer = answer(handler, call.request());
            stripes |= machine.takeChangedStripes();
            overlay.writeChanges(changes.clear());
            if (changes.length() > 0) {
                Sessions.noteAnswer(Entries.begin(entry, stripes), call.session(), session, answer);
                Entries.endNote(entry);
                append(entry.put(changes.build()).build());
            }
        } catch (RuntimeException | Error failure) {
            overlay.undo();
            machine = environment.newMachine(shard, overlay);
            answer = failure(failure);
        }
        boolean changed = copy.log().last() == index;
        session.add(answer);
        if (changed) {
            overlay.keep();
            session.markLogged();
        } else {
            overlay.undo();
        }
        changes.clear();
        entry.clear();
        hold(!changed, responder, answer);
        if (changed && !conditions.isEmpty()) {
            conditions.onChanged(subject, now);
        }
    }

    /** Runs a step of compaction. That ends when two in a row have found nothing to do, since the first may only look. */
    private void maintain() {
        long start = environment.now();
        long index = copy.log().last() + 1;
        // A failure counts as having found nothing to do, and is tried again after the next write.
        boolean hasMore = runUnasked("compact", machine::maintain);
        if (copy.log().last() != index && !hasMore) {
            maintainedThrough = lookedAt == index ? index - 1 : maintainedThrough;
            lookedAt = index;
        }
        long end = environment.now();
        // Callers get at least as much time as a step took.
        nextMaintenance = end + (hasMore ? end - start : MAINTENANCE_NANOS);
    }

    private void upkeep() {
        long start = environment.now();
        boolean succeeded = runUnasked("keep up", () -> {
            machine.upkeep();
            return true;
        });
        long end = environment.now();
        nextUpkeep = end + (succeeded ? end - start : MAINTENANCE_NANOS);
        if (succeeded && machine.needsUpkeep()) {
            // Many entries are expiring, and compaction would move those that are about to be freed.
            nextMaintenance = Math.max(nextMaintenance, nextUpkeep + 2 * Timing.TICK);
        }
    }

    /** Runs an operation that no caller has asked for, and returns its result, or false if it has failed and been undone. */
    private boolean runUnasked(String verb, BooleanSupplier operation) {
        long index = copy.log().last() + 1;
        overlay.begin(index);
        boolean result = false;
        try {
            boolean returned = operation.getAsBoolean();
            Entries.endNote(Entries.begin(entry, machine.takeChangedStripes()));
            int empty = entry.length();
            overlay.writeChanges(entry);
            if (entry.length() > empty) {
                append(entry.build());
            }
            result = returned;
        } catch (RuntimeException | OutOfMemoryError failure) {
            overlay.undo();
            machine = environment.newMachine(shard, overlay);
            if (!(failure instanceof OutOfGlobalMemoryException)) {
                environment.warn("rank " + rank + " cannot " + verb + " shard " + shard, failure);
            }
        }
        if (copy.log().last() == index) {
            overlay.keep();
            conditions.onAnyChanged(environment.now());
        } else {
            overlay.undo();
        }
        entry.clear();
        return result;
    }

    /** A condition that cannot be looked at wakes its waiters, who then meet the cause. */
    private long nanosUntilTrue(ByteBuffer condition) {
        overlay.begin(copy.log().last() + 1);
        try {
            return machine.handler(Wire.getByte(condition)).nanosUntilTrue(condition);
        } catch (RuntimeException failure) {
            return 0;
        } finally {
            if (overlay.hasChangedPages()) {
                machine = environment.newMachine(shard, overlay);
            }
            overlay.undo();
        }
    }

    /** What an operation did before it threw stays done, as on a shard with one copy. */
    private byte[] answer(Handler handler, ByteBuffer request) {
        try {
            return ShardMessages.answer(ShardMessages.RESULT, handler.serve(request))
                    .array();
        } catch (RuntimeException failure) {
            return failure(failure);
        }
    }

    private byte[] failure(Throwable failure) {
        return ShardMessages.answer(ShardMessages.FAILURE, Failures.encode(failure, rank))
                .array();
    }

    /** A short entry is not held to the quota, so that a full shard can be emptied. Holders keep a margin for those. */
    private void append(ByteBuffer body) {
        if (body.remaining() > copy.log().steadyBytes()) {
            quota.admit(body.remaining());
        }
        copy.appendOwn(body);
    }

    private void appendNote(long now) {
        Entries.endNote(entry);
        ByteBuffer body = entry.build();
        copy.appendOwn(body);
        sessions.onAppended(copy.log().last(), Entries.note(body), now);
    }

    private void hold(boolean needsLease, Responder responder, byte[] answer) {
        held.add(new Held(copy.log().last(), needsLease, responder, answer));
    }
}
