package io.pgas.collections.lincheck;

import static io.pgas.testing.model.Call.result;
import static io.pgas.testing.model.Verb.ACKNOWLEDGE;
import static io.pgas.testing.model.Verb.APPEND;
import static io.pgas.testing.model.Verb.CLAIM;
import static io.pgas.testing.model.Verb.CLAIM_DEAD_LETTER;
import static io.pgas.testing.model.Verb.CLAIM_LAST;
import static io.pgas.testing.model.Verb.EXPIRE;
import static io.pgas.testing.model.Verb.EXTEND;
import static io.pgas.testing.model.Verb.RELEASE;
import static io.pgas.testing.model.Verb.RESUBMIT;
import static io.pgas.testing.model.Verb.SIZE;
import static io.pgas.testing.model.Verb.STIR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.work.ClaimRequest;
import io.pgas.collections.internal.work.Grant;
import io.pgas.collections.internal.work.LeaseClock;
import io.pgas.collections.internal.work.LeasedJobs;
import io.pgas.collections.internal.work.WorkKind;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * A partition of a work queue. A call's key is its lane, which keeps one claim. A search for a job is not atomic: it may miss
 * one that comes free meanwhile and take a newer one. So time stands still during the race, and no release races a submission.
 * Claims take no turns, since a race leaves open whose turn it is.
 */
public final class WorkTrial extends Trial {
    static final List<Scenario> SCENARIOS = List.of(
            // Two want the first job, and one finishes it.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(CLAIM, 0, 0))
                    .lane(Call.of(CLAIM, 1, 0), Call.of(ACKNOWLEDGE, 1, 0)),
            // A late holder races the next claim.
            Scenario.after(Call.of(APPEND, 1), Call.of(CLAIM, 0, 0), Call.of(EXPIRE))
                    .lane(Call.of(ACKNOWLEDGE, 0, 0))
                    .lane(Call.of(CLAIM, 1, 0), Call.of(SIZE)),
            // Two acknowledgements are counted at once, and a block is reused.
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2), Call.of(CLAIM, 0, 0), Call.of(CLAIM, 1, 0))
                    .lane(Call.of(ACKNOWLEDGE, 0, 0), Call.of(APPEND, 3))
                    .lane(Call.of(ACKNOWLEDGE, 1, 0), Call.of(SIZE)),
            // A release lowers the bounds that a search is raising.
            Scenario.after(Call.of(APPEND, 1), Call.of(CLAIM, 0, 0), Call.of(EXPIRE), Call.of(EXTEND, 0, 0))
                    .lane(Call.of(RELEASE, 0, 0), Call.of(CLAIM, 0, 0))
                    .lane(Call.of(CLAIM, 1, 0)),
            // A late worker races the job's move to the dead letters. That move is a step of its own, so one lane only
            // takes.
            Scenario.after(Call.of(APPEND, 1), Call.of(CLAIM_LAST, 0, 0), Call.of(EXPIRE))
                    .lane(Call.of(ACKNOWLEDGE, 0, 0))
                    .lane(Call.of(CLAIM_DEAD_LETTER, 1, 0)),
            // A dead letter whose lease has ended is resubmitted, or taken by another.
            Scenario.after(
                            Call.of(APPEND, 1),
                            Call.of(CLAIM_LAST, 0, 0),
                            Call.of(RELEASE, 0, 0),
                            Call.of(CLAIM_DEAD_LETTER, 0, 0),
                            Call.of(EXPIRE))
                    .lane(Call.of(RESUBMIT, 0, 0), Call.of(CLAIM, 0, 0))
                    .lane(Call.of(CLAIM_DEAD_LETTER, 1, 0), Call.of(ACKNOWLEDGE, 1, 0)));

    /** Each has a lane that moves every job. */
    static final List<Scenario> MOVES = List.of(
            Scenario.after(Call.of(APPEND, 1), Call.of(APPEND, 2))
                    .lane(Call.of(STIR))
                    .lane(Call.of(CLAIM, 1, 0), Call.of(APPEND, 3)),
            Scenario.after(Call.of(APPEND, 1), Call.of(CLAIM, 0, 0))
                    .lane(Call.of(ACKNOWLEDGE, 0, 0), Call.of(SIZE))
                    .lane(Call.of(STIR)),
            Scenario.after(Call.of(APPEND, 1), Call.of(CLAIM, 0, 0), Call.of(EXPIRE))
                    .lane(Call.of(STIR))
                    .lane(Call.of(CLAIM, 1, 0), Call.of(EXTEND, 1, 0)));

    private static final List<Verb> RACING =
            List.of(APPEND, CLAIM, CLAIM, ACKNOWLEDGE, ACKNOWLEDGE, EXTEND, SIZE, STIR);
    private static final List<Verb> ALONE = List.of(APPEND, APPEND, APPEND, CLAIM, CLAIM, CLAIM, RELEASE, EXPIRE);
    private static final int KIND = WorkKind.INSTANCE.poolKind();
    private static final long LEASE = 1000;
    private static final ClaimRequest ANY_JOB = ClaimRequest.ofJob(LEASE, ClaimRequest.NO_LIMIT);
    private static final ClaimRequest DEAD_LETTER = ClaimRequest.ofDeadLetter(LEASE);

    private long now = 1;
    private final Grant[] grants = new Grant[Scenario.LANES];
    private final long token = processes.getFirst().pools(0).create(KIND).token();
    private final List<LeasedJobs> partitions = handles(process -> {
        process.heap(0).attachment(LeaseClock.class, _ -> () -> now);
        return new LeasedJobs(process.pools(0).open(token, KIND), process.heap(0));
    });

    public WorkTrial() {
        super(1);
    }

    static Call randomCall(int lane, boolean alone, RandomGenerator random) {
        Call call = Call.random(alone ? ALONE : RACING, random);
        return Call.of(call.verb(), lane, call.value());
    }

    @Override
    long apply(int process, Call call) {
        LeasedJobs jobs = partitions.get(process);
        return switch (call.verb()) {
            case APPEND -> {
                jobs.submit(Codec.LONG.encode(call.value()));
                yield 1;
            }
            case CLAIM -> claim(jobs, call.key(), ANY_JOB);
            case CLAIM_LAST -> claim(jobs, call.key(), ClaimRequest.ofJob(LEASE, 1));
            case CLAIM_DEAD_LETTER -> claim(jobs, call.key(), DEAD_LETTER);
            case RESUBMIT -> change(jobs, call.key(), LeasedJobs.RESUBMIT);
            case ACKNOWLEDGE -> change(jobs, call.key(), LeasedJobs.ACKNOWLEDGE);
            case RELEASE -> change(jobs, call.key(), LeasedJobs.RELEASE);
            case EXTEND -> change(jobs, call.key(), LEASE);
            case SIZE -> jobs.size();
            case STIR -> EveryBlock.move(processes.get(process), 0, WorkKind.INSTANCE, token);
            case EXPIRE -> {
                now += 2 * LEASE;
                yield 0;
            }
            default -> throw call.unsupported();
        };
    }

    /** Every job that is not acknowledged must come back once its lease has ended. */
    @Override
    List<Long> audit() {
        now += 2 * LEASE;
        LeasedJobs jobs = partitions.getFirst();
        List<Long> unfinished = new ArrayList<>();
        for (ClaimRequest request : List.of(ANY_JOB, DEAD_LETTER)) {
            for (Grant grant; (grant = jobs.claim(request, false)) != null; ) {
                unfinished.add(decode(grant.job()));
            }
        }
        assertEquals(unfinished.size(), jobs.size());
        return unfinished;
    }

    private long claim(LeasedJobs jobs, int lane, ClaimRequest request) {
        Grant grant = jobs.claim(request, false);
        if (grant == null) {
            return 0;
        }
        grants[lane] = grant;
        return 100 * decode(grant.job()) + grant.serial();
    }

    private long change(LeasedJobs jobs, int lane, long lease) {
        return result(grants[lane] != null && jobs.change(grants[lane], lease));
    }
}
