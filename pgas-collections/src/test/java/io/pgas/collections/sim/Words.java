package io.pgas.collections.sim;

import io.pgas.InvalidPointerException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.rma.MemoryRequests;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Adds to a counter on each rank, singly and in bursts. No value is returned twice or out of order, and the total is right. */
final class Words implements Workload {
    private static final class Counter {
        final Node owner;
        final long pointer;
        final BitSet returned = new BitSet();
        int inDoubt;
        long total;

        Counter(Node owner) {
            this.owner = owner;
            this.pointer = owner.segments.attach(Long.BYTES).pointer().bits();
        }
    }

    private final World world;
    private final List<Counter> counters = new ArrayList<>();

    Words(World world) {
        this.world = world;
    }

    @Override
    public void onStart(Node node) {
        if (node.rank() >= 0) {
            counters.add(new Counter(node));
        }
    }

    @Override
    public void onStop(Node node) {
        for (Counter counter : counters) {
            if (counter.owner.equals(node)) {
                counter.total = node.heap().access().word(WordOp.GET, counter.pointer, 0, 0);
            }
        }
    }

    @Override
    public void operate(Node node) {
        if (counters.isEmpty()) {
            return;
        }
        Counter counter = world.dice.pick(counters);
        if (counter.owner.rank() == node.rank() && !counter.owner.equals(node)) {
            return;
        }
        Route route = node.route(counter.owner.rank());
        long least = counter.returned.length();
        List<Reply> replies = new ArrayList<>();
        for (int left = world.dice.chance(0.7) ? 1 : world.dice.nextInt(2, 12); left > 0; left--) {
            replies.add(new Reply());
            counter.inDoubt++;
            route.post(
                    MemoryRequests.SERVICE, MemoryRequests.word(WordOp.ADD, counter.pointer, 1, 0), replies.getLast());
        }
        if (world.dice.chance(0.2)) {
            route.drain();
            Violation.unless(replies.stream().allMatch(Reply::isDone), "order: a drain ended before earlier calls");
        }
        for (Reply reply : replies) {
            least = collect(counter, route, reply, least);
        }
    }

    @Override
    public void audit(Cluster observer) {
        for (Counter counter : counters) {
            int acknowledged = counter.returned.cardinality();
            Violation.unless(
                    counter.total >= counter.returned.length() && counter.total <= acknowledged + counter.inDoubt,
                    "words: the counter of %s stands at %d after %d adds and %d in doubt",
                    counter.owner,
                    counter.total,
                    acknowledged,
                    counter.inDoubt);
        }
    }

    /** Returns the least value that the thread's next add may see. */
    private long collect(Counter counter, Route route, Reply reply, long least) {
        try {
            int value = Math.toIntExact(MemoryRequests.previous(route.await(reply)));
            Violation.unless(value >= least, "words: an add saw %d after an earlier one had made it %d", value, least);
            Violation.unless(!counter.returned.get(value), "words: two adds saw %d", value);
            counter.returned.set(value);
            counter.inDoubt--;
            return value + 1L;
        } catch (InvalidPointerException stale) {
            Violation.unless(!counter.owner.isAlive(), "words: a live pointer was refused: %s", stale);
            world.reached(Rare.STALE_POINTER_REFUSED);
            counter.inDoubt--;
        } catch (RankUnavailableException lost) {
            counter.inDoubt -= lost.outcome() == Outcome.NOT_APPLIED ? 1 : 0;
        }
        return least;
    }
}
