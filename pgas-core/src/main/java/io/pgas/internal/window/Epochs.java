package io.pgas.internal.window;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.internal.collective.Members;
import io.pgas.internal.route.Absences;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of post, start, complete and wait on a window.
 *
 * <p>Each rank has two counters for every other, which only that one adds to: its posts and its completions. The n-th start that names
 * a target waits for that target's n-th post, and the n-th post that names an origin is matched by its n-th completion. With one
 * counter for all peers, an early post of one target would pass for that of another when the group changes. Every wait names its
 * writer, so it ends if that rank is lost or closes.
 *
 * <pre>
 * counters:  16 * rank its posts    16 * rank + 8 its completions
 * </pre>
 */
final class Epochs {
    private static final int POSTS = 0;
    private static final int COMPLETIONS = Long.BYTES;
    private static final int PEER_BYTES = 2 * Long.BYTES;

    private final GlobalMemory memory;
    private final Absences peers;
    private final Members members;
    private final IntFunction<GlobalPtr> counters;

    // One thread may expose the part while another accesses, so each side has a lock of its own.
    private final Side exposure = new Side(COMPLETIONS);
    private final Side access = new Side(POSTS);

    /** Takes the way from a rank to its counters. */
    Epochs(GlobalMemory memory, Absences peers, Members members, IntFunction<GlobalPtr> counters) {
        this.memory = memory;
        this.peers = peers;
        this.members = members;
        this.counters = counters;
    }

    static long bytes(int ranks) {
        return (long) ranks * PEER_BYTES;
    }

    void post(int[] origins) {
        int[] group = checkGroup(origins);
        exposure.lock.lock();
        try {
            exposure.checkClosed("post() was called already; call awaitCompletion() first");
            exposure.open(group);
            signal(group, POSTS, new ArrayList<>());
        } finally {
            exposure.lock.unlock();
        }
    }

    void start(int[] targets) {
        int[] group = checkGroup(targets);
        access.lock.lock();
        try {
            access.checkClosed("start() was called already; call complete() first");
            for (int target : group) {
                access.await(target, access.epochsWith(target) + 1);
            }
            access.open(group);
        } finally {
            access.lock.unlock();
        }
    }

    void complete() {
        access.lock.lock();
        try {
            int[] group = access.group("complete() needs a start() before it");
            access.group = null;
            List<RuntimeException> failures = new ArrayList<>();
            for (int target : group) {
                try {
                    memory.flush(members.clusterRank(target));
                } catch (PgasException failure) {
                    failures.add(failure);
                }
            }
            signal(group, COMPLETIONS, failures);
        } finally {
            access.lock.unlock();
        }
    }

    void awaitCompletion() {
        exposure.lock.lock();
        try {
            int[] group = exposure.group("awaitCompletion() needs a post() before it");
            exposure.group = null;
            for (int origin : group) {
                exposure.await(origin, exposure.epochsWith(origin));
            }
        } finally {
            exposure.lock.unlock();
        }
    }

    boolean testCompletion() {
        if (!exposure.lock.tryLock()) {
            return false;
        }
        try {
            for (int origin : exposure.group("testCompletion() needs a post() before it")) {
                if (memory.getLong(exposure.counterOf(origin)) < exposure.epochsWith(origin)
                        && peers.absenceOf(members.clusterRank(origin)) == null) {
                    return false;
                }
            }
            // This returns at once, or reports a rank that has gone.
            awaitCompletion();
            return true;
        } finally {
            exposure.lock.unlock();
        }
    }

    /** Adds to this rank's counter on each of a group, all at once, and then throws the first failure. */
    private void signal(int[] group, int counter, List<RuntimeException> failures) {
        List<CompletableFuture<?>> signals = new ArrayList<>();
        for (int peer : group) {
            GlobalPtr word = counters.apply(peer).plus(bytes(members.rank()) + counter);
            signals.add(memory.nonBlocking().track(transfers -> transfers.signal(word, Reduction.SUM, 1)));
        }
        for (CompletableFuture<?> signal : signals) {
            try {
                signal.join();
            } catch (CompletionException failure) {
                failures.add(failure.getCause() instanceof RuntimeException cause ? cause : failure);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
    }

    /** Returns a copy that the caller cannot change. */
    private int[] checkGroup(int[] ranks) {
        int[] group = ranks.clone();
        BitSet named = new BitSet();
        for (int rank : group) {
            int clusterRank = members.clusterRank(rank);
            if (named.get(clusterRank)) {
                throw new IllegalArgumentException("rank " + rank + " is named twice");
            }
            named.set(clusterRank);
        }
        return group;
    }

    /** The epochs of one kind. */
    private final class Side {
        final ReentrantLock lock = new ReentrantLock();

        /** The ranks of the epoch that is open, if one is. */
        int @Nullable [] group;

        private final int awaitedCounter;

        /** How many epochs have named each rank. It stays empty in a window that has none. */
        private long[] epochs = {};

        Side(int awaitedCounter) {
            this.awaitedCounter = awaitedCounter;
        }

        long epochsWith(int peer) {
            return epochs.length == 0 ? 0 : epochs[peer];
        }

        void open(int[] ranks) {
            if (epochs.length == 0) {
                epochs = new long[members.size()];
            }
            for (int peer : ranks) {
                epochs[peer]++;
            }
            group = ranks;
        }

        void checkClosed(String mistake) {
            if (group != null) {
                throw new IllegalStateException(mistake);
            }
        }

        int[] group(String mistake) {
            if (group == null) {
                throw new IllegalStateException(mistake);
            }
            return group;
        }

        GlobalPtr counterOf(int peer) {
            return counters.apply(members.rank()).plus(bytes(peer) + awaitedCounter);
        }

        void await(int peer, long count) {
            memory.waitUntil(counterOf(peer), reached -> reached >= count, members.clusterRank(peer));
        }
    }
}
