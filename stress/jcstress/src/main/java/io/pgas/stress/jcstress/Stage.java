package io.pgas.stress.jcstress;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.PgasConfig;
import io.pgas.RouteKind;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The cluster that all states of a forked JVM share. jcstress makes millions of states and never says that one is done with, so
 * their words come from rings much longer than a batch.
 */
final class Stage {
    private static final Routes ROUTES = Routes.valueOf(System.getProperty(Routes.PROPERTY));
    private static final LocalCluster CLUSTER = start();

    static final Pgas FIRST_RANK = CLUSTER.rank(ROUTES.firstActor);
    static final Pgas SECOND_RANK = CLUSTER.rank(ROUTES.secondActor);
    static final Pgas FIRST_HOME = CLUSTER.rank(ROUTES.firstHome);
    static final Pgas SECOND_HOME = CLUSTER.rank(ROUTES.secondHome);

    /** The memory as the first and any third actor use it. */
    static final GlobalMemory FIRST = FIRST_RANK.memory();

    /** The memory as the second and any fourth actor use it. */
    static final GlobalMemory SECOND = SECOND_RANK.memory();

    static final Ring AT_FIRST_HOME = new Ring(FIRST_HOME);
    static final Ring AT_SECOND_HOME = new Ring(SECOND_HOME);

    private Stage() {}

    private static LocalCluster start() {
        LocalCluster cluster = LocalCluster.start(ROUTES.secondHome + 1, config -> {
            if (ROUTES == Routes.MAPPED_AND_AERON) {
                config.hosts(2);
            } else {
                config.transport(ROUTES.usesAeron() ? PgasConfig.Transport.AERON : PgasConfig.Transport.SHM);
            }
        });
        Runtime.getRuntime().addShutdownHook(new Thread(cluster::close));
        connect(cluster.rank(ROUTES.firstActor), cluster.rank(ROUTES.firstHome), ROUTES.near);
        connect(cluster.rank(ROUTES.firstActor), cluster.rank(ROUTES.secondHome), ROUTES.far);
        connect(cluster.rank(ROUTES.secondActor), cluster.rank(ROUTES.firstHome), ROUTES.far);
        connect(cluster.rank(ROUTES.secondActor), cluster.rank(ROUTES.secondHome), ROUTES.near);
        return cluster;
    }

    private static void connect(Pgas actor, Pgas home, RouteKind expected) {
        actor.memory().getLong(home.attach(Long.BYTES).pointer());
        if (actor.routeKind(home.rank()) != expected) {
            throw new IllegalStateException(actor + " does not reach " + home + " by the " + expected + " route");
        }
    }

    /** Cells of two longs at one rank, handed out in turn. */
    static final class Ring {
        private static final int CELLS = 8 * Effort.LONGEST_BATCH;
        private static final int STRIDE = 64;

        private final GlobalMemory memory;
        private final GlobalPtr start;
        private final AtomicInteger taken = new AtomicInteger();

        private Ring(Pgas home) {
            this.memory = home.memory();
            this.start = home.attach((long) CELLS * STRIDE).pointer();
        }

        GlobalPtr start() {
            return start;
        }

        /** Returns a cell of zeros. */
        GlobalPtr take() {
            return take(0);
        }

        /** Returns a cell both of whose longs hold {@code value}. */
        GlobalPtr take(long value) {
            GlobalPtr cell = start.plus((long) Math.floorMod(taken.getAndIncrement(), CELLS) * STRIDE);
            memory.putLong(cell, value);
            memory.putLong(cell.plus(Long.BYTES), value);
            return cell;
        }
    }
}
