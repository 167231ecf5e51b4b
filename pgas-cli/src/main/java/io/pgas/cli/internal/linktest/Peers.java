package io.pgas.cli.internal.linktest;

import io.pgas.GlobalMemory;
import io.pgas.InvalidPointerException;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps in step with the ranks that this one can reach, and leaves out the rest. It stands in for collectives, which fail
 * for good once any rank is lost.
 */
final class Peers implements AutoCloseable {
    private static final long HEARTBEAT_NANOS = Duration.ofMillis(250).toNanos();
    private static final long SHORTEST_NAP_NANOS = 20_000;
    private static final long LONGEST_NAP_NANOS = 20_000_000;

    private final int self;
    private final int size;
    private final GlobalMemory memory;
    private final Boards boards;
    private final Duration timeout;
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor();

    Peers(Pgas pgas, Boards boards, Duration timeout) {
        this.boards = boards;
        this.timeout = timeout;
        self = pgas.rank();
        size = pgas.size();
        memory = pgas.memory();
        var _ = heart.scheduleAtFixedRate(
                () -> memory.getAndAddLong(boards.heartbeat(self), 1), 0, HEARTBEAT_NANOS, TimeUnit.NANOSECONDS);
    }

    /** Makes first contact with all at once, so that any number of dead links cost one timeout. */
    void meet() {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            reachable().forEach(peer -> threads.execute(() -> tell(peer, () -> awaitBoard(peer))));
        }
    }

    IntStream reachable() {
        return IntStream.range(0, size).filter(peer -> peer != self && !lost.contains(peer));
    }

    boolean isLost(int peer) {
        return lost.contains(peer);
    }

    /** Runs operations on a peer, unless it is lost. If they fail, it is lost from now on. */
    <T> Optional<T> ask(int peer, Supplier<@Nullable T> operations) {
        if (lost.contains(peer)) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(operations.get());
        } catch (RankUnavailableException failure) {
            lose(peer, String.valueOf(failure.getMessage()));
            return Optional.empty();
        }
    }

    /** Like {@link #ask}, for operations without a result. */
    void tell(int peer, Runnable operations) {
        ask(peer, () -> {
            operations.run();
            return peer;
        });
    }

    /** Tells a peer that this rank has reached {@code step}. Steps only grow. */
    void announce(int peer, long step) {
        memory.putLong(boards.step(self, self), step);
        tell(peer, () -> memory.putLong(boards.step(peer, self), step));
    }

    /** Waits until a peer has reached {@code step} or is lost. It seldom asks the peer, which may be measuring. */
    void await(int peer, long step) {
        long start = System.nanoTime();
        long asked = start;
        long lastBeat = -1;
        long beatSeen = start;
        while (!lost.contains(peer) && memory.getLong(boards.step(self, peer)) < step) {
            nap(start);
            long now = System.nanoTime();
            if (now - asked < HEARTBEAT_NANOS) {
                continue;
            }
            asked = now;
            // Its announcement is missing if the link is dead in its direction alone.
            if (ask(peer, () -> memory.getLong(boards.step(peer, peer))).orElse(0L) >= step) {
                return;
            }
            // A stopped rank's memory still answers where it is mapped.
            long beat = ask(peer, () -> memory.getLong(boards.heartbeat(peer))).orElse(lastBeat);
            if (beat != lastBeat) {
                lastBeat = beat;
                beatSeen = now;
            } else if (now - beatSeen > timeout.toNanos() + HEARTBEAT_NANOS) {
                lose(peer, "rank " + peer + " has shown no sign of life for " + timeout.toMillis() + " ms");
            }
        }
    }

    /** A barrier among the ranks that can be reached. */
    void synchronize(long step) {
        reachable().forEach(peer -> announce(peer, step));
        reachable().forEach(peer -> await(peer, step));
    }

    @Override
    public void close() {
        heart.close();
    }

    private void awaitBoard(int peer) {
        long start = System.nanoTime();
        while (!hasBoard(peer)) {
            if (System.nanoTime() - start > timeout.toNanos()) {
                lose(peer, "rank " + peer + " answers, but does not run linktest");
                return;
            }
            nap(start);
        }
    }

    private boolean hasBoard(int peer) {
        try {
            return !boards.target(peer).isNull();
        } catch (InvalidPointerException notAttachedYet) {
            return false;
        }
    }

    private void lose(int peer, String reason) {
        if (lost.add(peer)) {
            System.err.println("linktest: " + self + " -> " + peer + " is dead: " + reason);
        }
    }

    private static void nap(long waitingSince) {
        LockSupport.parkNanos(
                Math.clamp((System.nanoTime() - waitingSince) / 4, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS));
    }
}
