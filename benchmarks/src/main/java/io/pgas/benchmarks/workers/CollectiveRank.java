package io.pgas.benchmarks.workers;

import io.pgas.GlobalPtr;
import io.pgas.Pgas;
import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.benchmarks.report.Unit;

/**
 * One rank's part in the collectives that rank 0 times. Each call stamps the ends of its data, and checks them.
 *
 * <p>Rank 0 does not know beforehand how many calls it will make. So the others repeat theirs until it makes a different one, which
 * throws on all of them, and costs the timed calls nothing.
 */
final class CollectiveRank {
    enum Call {
        BARRIER,
        ALL_REDUCE_ONE,
        ALL_REDUCE,
        BROADCAST,
        ALL_TO_ALL
    }

    private static final int DOUBLES = 1_000_000;
    private static final int BLOCK_DOUBLES = Unit.BLOCK_BYTES / Double.BYTES;

    private final Pgas pgas = Ranks.join();
    private final int rank = pgas.rank();
    private final int size = pgas.size();
    private final double[] data = new double[DOUBLES];
    private final double[] outgoing = new double[size * BLOCK_DOUBLES];
    private final double[] incoming = new double[size * BLOCK_DOUBLES];
    private final Span dataSpan = Span.of(data);
    private final Span outgoingSpan = Span.of(outgoing);
    private final Span incomingSpan = Span.of(incoming);
    private double calls;

    private CollectiveRank() {}

    static CollectiveRank join() {
        CollectiveRank member = new CollectiveRank();
        member.pgas.barrier();
        if (member.rank != 0) {
            Worker.serve(member::follow);
        }
        return member;
    }

    /** Returns the call that rank 0 has chosen. */
    @SuppressWarnings("EnumOrdinal") // Every rank runs these same classes.
    Call begin(Call chosen) {
        calls = 0;
        return Call.values()[(int) pgas.broadcast(0, chosen.ordinal())];
    }

    void end() {
        untilCallsDiffer(() -> pgas.allGather(GlobalPtr.NULL));
    }

    void barrier() {
        pgas.barrier();
    }

    void allReduceOne() {
        Worker.check(pgas.allReduce(Reduction.SUM, ++calls) == calls * size, "the sum of one double");
    }

    void allReduce() {
        stamp(data, 0, DOUBLES, ++calls);
        pgas.allReduce(Reduction.SUM, dataSpan);
        checkStamp(data, 0, DOUBLES, calls * size);
    }

    void broadcast() {
        calls++;
        stamp(data, 0, DOUBLES, rank == 0 ? calls : 0);
        pgas.broadcast(0, dataSpan);
        checkStamp(data, 0, DOUBLES, calls);
    }

    void allToAll() {
        calls++;
        for (int peer = 0; peer < size; peer++) {
            stamp(outgoing, peer * BLOCK_DOUBLES, BLOCK_DOUBLES, calls + rank);
        }
        pgas.allToAll(outgoingSpan, incomingSpan);
        for (int peer = 0; peer < size; peer++) {
            checkStamp(incoming, peer * BLOCK_DOUBLES, BLOCK_DOUBLES, calls + peer);
        }
    }

    private void follow() {
        while (true) {
            untilCallsDiffer(
                    switch (begin(Call.BARRIER)) {
                        case BARRIER -> this::barrier;
                        case ALL_REDUCE_ONE -> this::allReduceOne;
                        case ALL_REDUCE -> this::allReduce;
                        case BROADCAST -> this::broadcast;
                        case ALL_TO_ALL -> this::allToAll;
                    });
        }
    }

    private static void untilCallsDiffer(Runnable call) {
        try {
            while (true) {
                call.run();
            }
        } catch (RankUnavailableException lost) {
            throw lost;
        } catch (PgasException different) {
            Worker.check(String.valueOf(different.getMessage()).contains("allGather()"), different.toString());
        }
    }

    private static void stamp(double[] array, int start, int length, double value) {
        array[start] = value;
        array[start + length - 1] = value;
    }

    private static void checkStamp(double[] array, int start, int length, double value) {
        Worker.check(array[start] == value && array[start + length - 1] == value, "a collective's data");
    }
}
