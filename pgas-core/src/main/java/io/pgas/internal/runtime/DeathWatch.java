package io.pgas.internal.runtime;

import io.pgas.internal.host.Roster;
import io.pgas.internal.protocol.Phase;
import java.util.BitSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * Notices neighbours that die. Each rank tests the locks of only the next few that live, and marks what it finds in the roster for
 * the rest, so the cost per rank stays level as a host fills up. Its thread does the rank's other periodic chore too.
 */
final class DeathWatch {
    private static final long INTERVAL_NANOS = 200_000_000;
    private static final int WATCHED = 8;

    private final Roster roster;
    private final int rank;
    private final int size;
    private final IntConsumer onDeath;
    private final Runnable chore;
    private final BitSet reported = new BitSet();
    private final Thread thread;
    private volatile boolean stopped;

    DeathWatch(Roster roster, int rank, int size, IntConsumer onDeath, Runnable chore) {
        this.roster = roster;
        this.rank = rank;
        this.size = size;
        this.onDeath = onDeath;
        this.chore = chore;
        this.thread = Thread.ofPlatform().name("pgas-watch-" + rank).daemon().unstarted(this::run);
    }

    void start() {
        thread.start();
    }

    /** Once this returns, the roster is not touched again. */
    synchronized void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        Runnable looking = new Chore(this::look);
        while (!stopped) {
            LockSupport.parkNanos(INTERVAL_NANOS);
            looking.run();
        }
    }

    private synchronized void look() {
        int watched = 0;
        for (int distance = 1; distance < size && !stopped; distance++) {
            int peer = (rank + distance) % size;
            if (watched < WATCHED) {
                roster.checkForDeath(peer);
            }
            Phase phase = roster.phase(peer);
            if (phase == Phase.LOST && !reported.get(peer)) {
                onDeath.accept(peer);
                reported.set(peer);
            } else if (phase != Phase.ABSENT && !phase.hasReached(Phase.FINISHED)) {
                watched++;
            }
        }
        if (!stopped) {
            chore.run();
        }
    }
}
