package io.pgas.testing.model;

import java.util.List;

/**
 * A work queue whose leases end only at {@link Verb#EXPIRE}. The state has the claim that is kept under each key, and then
 * every job that was ever submitted. A claim gives the first job that nobody holds, as 100 times its value plus the attempt.
 */
final class WorkModel {
    private static final int FREE = 0;
    private static final int LEASED = 1;
    private static final int EXPIRED = 2;
    private static final int DONE = 3;

    private record Job(long value, long attempt, long status) {
        static Job of(long digits) {
            return new Job(digits / 1000, digits / 10 % 100, digits % 10);
        }

        long digitsWith(int newStatus) {
            return value * 1000 + attempt * 10 + newStatus;
        }
    }

    private WorkModel() {}

    static long change(List<Long> state, Call call) {
        return switch (call.verb()) {
            case APPEND -> Call.result(state.add(new Job(call.value(), 0, FREE).digitsWith(FREE)));
            case CLAIM -> claim(state, call.key());
            case ACKNOWLEDGE -> settle(state, call.key(), DONE);
            case EXTEND -> settle(state, call.key(), LEASED);
            case RELEASE -> settle(state, call.key(), FREE);
            case SIZE -> unfinished(state).size();
            case EXPIRE -> {
                jobs(state)
                        .replaceAll(job ->
                                Job.of(job).status == LEASED ? Job.of(job).digitsWith(EXPIRED) : job);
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

    private static long claim(List<Long> state, int key) {
        for (int index = Call.KEYS; index < state.size(); index++) {
            Job job = Job.of(state.get(index));
            if (job.status == FREE || job.status == EXPIRED) {
                long attempt = job.attempt + 1;
                state.set(index, new Job(job.value, attempt, LEASED).digitsWith(LEASED));
                state.set(key, 100L * index + attempt);
                return 100 * job.value + attempt;
            }
        }
        return 0;
    }

    private static long settle(List<Long> state, int key, int status) {
        long claim = state.get(key);
        if (claim == 0) {
            return 0;
        }
        int index = (int) (claim / 100);
        Job job = Job.of(state.get(index));
        boolean holds = job.attempt == claim % 100 && (job.status == LEASED || job.status == EXPIRED);
        if (holds) {
            state.set(index, job.digitsWith(status));
        }
        return Call.result(holds);
    }

    private static List<Long> jobs(List<Long> state) {
        return state.subList(Call.KEYS, state.size());
    }
}
