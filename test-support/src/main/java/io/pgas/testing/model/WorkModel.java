package io.pgas.testing.model;

import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A work queue whose leases end only at {@link Verb#EXPIRE}. The state has the claim that is kept under each key, and then
 * every job that was ever submitted. A claim gives the first job that nobody holds, as 100 times its value plus the number of its claims.
 */
final class WorkModel {
    private static final int FREE = 0;
    private static final int LEASED = 1;
    private static final int EXPIRED = 2;
    private static final int DONE = 3;

    /** Added to one of the first three, for a job on its last attempt and for a dead letter. */
    private static final int LAST = 10;

    private static final int DEAD = 20;

    private record Job(long value, long attempt, long status) {
        static Job of(long digits) {
            return new Job(digits / 10_000, digits / 100 % 100, digits % 100);
        }

        long digitsWith(int newStatus) {
            return value * 10_000 + attempt * 100 + newStatus;
        }

        int stage() {
            return (int) (status % 10);
        }

        int group() {
            return (int) (status - stage());
        }
    }

    private WorkModel() {}

    static long change(List<Long> state, Call call) {
        return switch (call.verb()) {
            case APPEND -> Call.result(state.add(new Job(call.value(), 0, FREE).digitsWith(FREE)));
            case CLAIM -> claim(state, call.key(), 0);
            case CLAIM_LAST -> claim(state, call.key(), LAST);
            case CLAIM_DEAD_LETTER -> claim(state, call.key(), DEAD);
            case RESUBMIT -> settle(state, call.key(), _ -> FREE);
            case ACKNOWLEDGE -> settle(state, call.key(), _ -> DONE);
            case EXTEND -> settle(state, call.key(), group -> group + LEASED);
            case RELEASE -> settle(state, call.key(), group -> group == 0 ? FREE : DEAD + FREE);
            case SIZE -> unfinished(state).size();
            case EXPIRE -> {
                jobs(state).replaceAll(job -> Job.of(job).stage() == LEASED ? job - LEASED + EXPIRED : job);
                yield 0;
            }
            default -> throw call.unsupported();
        };
    }

    static List<Long> unfinished(List<Long> state) {
        return jobs(state).stream()
                .map(Job::of)
                .filter(job -> job.status != DONE)
                .map(Job::value)
                .toList();
    }

    private static long claim(List<Long> state, int key, int group) {
        jobs(state)
                .replaceAll(job ->
                        Job.of(job).status == LAST + EXPIRED ? Job.of(job).digitsWith(DEAD + FREE) : job);
        for (int index = Call.KEYS; index < state.size(); index++) {
            Job job = Job.of(state.get(index));
            if ((job.stage() == FREE || job.stage() == EXPIRED) && (job.group() == DEAD) == (group == DEAD)) {
                long attempt = job.attempt + 1;
                state.set(index, new Job(job.value, attempt, LEASED).digitsWith(group + LEASED));
                state.set(key, 100L * index + attempt);
                return 100 * job.value + attempt;
            }
        }
        return 0;
    }

    private static long settle(List<Long> state, int key, IntUnaryOperator statusByGroup) {
        long claim = state.get(key);
        if (claim == 0) {
            return 0;
        }
        int index = (int) (claim / 100);
        Job job = Job.of(state.get(index));
        boolean holds = job.attempt == claim % 100 && (job.stage() == LEASED || job.stage() == EXPIRED);
        if (holds) {
            state.set(index, job.digitsWith(statusByGroup.applyAsInt(job.group())));
        }
        return Call.result(holds);
    }

    private static List<Long> jobs(List<Long> state) {
        return state.subList(Call.KEYS, state.size());
    }
}
