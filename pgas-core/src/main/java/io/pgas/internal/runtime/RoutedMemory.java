package io.pgas.internal.runtime;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.MemoryView;
import io.pgas.NonBlocking;
import io.pgas.internal.heap.OpenView;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.heap.SegmentAccess;
import io.pgas.internal.heap.WordAccess;
import io.pgas.internal.heap.WordOp;
import io.pgas.internal.rma.BlockingTransfers;
import io.pgas.internal.rma.Lanes;
import io.pgas.internal.rma.MemoryHandler;
import io.pgas.internal.rma.NonBlockingMemory;
import io.pgas.internal.rma.WordWaits;
import io.pgas.internal.route.Absences;
import io.pgas.internal.route.Route;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Sends each access along the route to its pointer's rank. */
public final class RoutedMemory extends BlockingTransfers implements GlobalMemory {
    private final Routes routes;
    private final @Nullable WordAccess[] mapped;
    private final Lanes lanes;
    private final NonBlockingMemory nonBlocking;
    private final WordWaits waits;

    RoutedMemory(Routes routes, Absences peers) {
        this.routes = routes;
        this.mapped = routes.mappedAccess();
        this.lanes = new Lanes(mapped, this::routeTo, routes.callbacks());
        this.nonBlocking = new NonBlockingMemory(lanes);
        this.waits = new WordWaits(this::routeTo, pointer -> mapped[PointerLayout.rank(pointer)] != null, peers);
    }

    @Override
    public long getLong(GlobalPtr pointer) {
        return word(WordOp.GET, pointer.bits(), 0, 0);
    }

    @Override
    public void putLong(GlobalPtr pointer, long value) {
        word(WordOp.SET, pointer.bits(), value, 0);
    }

    @Override
    public long getAndSetLong(GlobalPtr pointer, long value) {
        return word(WordOp.SET, pointer.bits(), value, 0);
    }

    @Override
    public long getAndAddLong(GlobalPtr pointer, long delta) {
        return word(WordOp.ADD, pointer.bits(), delta, 0);
    }

    @Override
    public long getAndBitwiseAndLong(GlobalPtr pointer, long mask) {
        return word(WordOp.AND, pointer.bits(), mask, 0);
    }

    @Override
    public long getAndBitwiseOrLong(GlobalPtr pointer, long mask) {
        return word(WordOp.OR, pointer.bits(), mask, 0);
    }

    @Override
    public long getAndBitwiseXorLong(GlobalPtr pointer, long mask) {
        return word(WordOp.XOR, pointer.bits(), mask, 0);
    }

    @Override
    public long compareAndExchangeLong(GlobalPtr pointer, long expected, long value) {
        return word(WordOp.COMPARE_AND_EXCHANGE, pointer.bits(), value, expected);
    }

    @Override
    public int getInt(GlobalPtr pointer) {
        return (int) word(WordOp.INT + WordOp.GET, pointer.bits(), 0, 0);
    }

    @Override
    public void putInt(GlobalPtr pointer, int value) {
        word(WordOp.INT + WordOp.SET, pointer.bits(), value, 0);
    }

    @Override
    public int getAndSetInt(GlobalPtr pointer, int value) {
        return (int) word(WordOp.INT + WordOp.SET, pointer.bits(), value, 0);
    }

    @Override
    public int getAndAddInt(GlobalPtr pointer, int delta) {
        return (int) word(WordOp.INT + WordOp.ADD, pointer.bits(), delta, 0);
    }

    @Override
    public int getAndBitwiseAndInt(GlobalPtr pointer, int mask) {
        return (int) word(WordOp.INT + WordOp.AND, pointer.bits(), mask, 0);
    }

    @Override
    public int getAndBitwiseOrInt(GlobalPtr pointer, int mask) {
        return (int) word(WordOp.INT + WordOp.OR, pointer.bits(), mask, 0);
    }

    @Override
    public int getAndBitwiseXorInt(GlobalPtr pointer, int mask) {
        return (int) word(WordOp.INT + WordOp.XOR, pointer.bits(), mask, 0);
    }

    @Override
    public int compareAndExchangeInt(GlobalPtr pointer, int expected, int value) {
        return (int) word(WordOp.INT + WordOp.COMPARE_AND_EXCHANGE, pointer.bits(), value, expected);
    }

    @Override
    public void get(GlobalPtr pointer, MemorySegment into) {
        Route route = routeTo(pointer.bits());
        if (route instanceof MappedRoute direct) {
            direct.heap().access().get(pointer.bits(), into);
        } else {
            getByMessage(route, pointer.bits(), into);
        }
    }

    @Override
    public void put(GlobalPtr pointer, MemorySegment from) {
        Route route = routeTo(pointer.bits());
        if (route instanceof MappedRoute direct) {
            direct.heap().access().put(pointer.bits(), from);
        } else {
            putByMessage(route, pointer.bits(), from);
        }
    }

    @Override
    public long waitUntil(GlobalPtr pointer, LongPredicate condition, int writer) {
        routes.checkRank(writer);
        return waits.awaitFrom(pointer.bits(), condition, writer);
    }

    @Override
    public OptionalLong waitUntil(GlobalPtr pointer, LongPredicate condition, Duration timeout) {
        return waits.awaitFor(pointer.bits(), condition, TimeUnit.NANOSECONDS.convert(timeout));
    }

    @Override
    public MemoryView view(GlobalPtr pointer) {
        Route route = routeTo(pointer.bits());
        if (route instanceof MappedRoute direct) {
            return OpenView.of(direct.heap(), pointer.bits());
        }
        throw new UnsupportedOperationException("cannot view " + pointer + ": the route to rank " + pointer.rank()
                + " is " + route.kind() + ", and a view needs OWN or MAPPED; use get and put, or ask routeKind first");
    }

    @Override
    public NonBlocking nonBlocking() {
        return nonBlocking;
    }

    @Override
    public void flush() {
        awaitStarted();
        lanes.throwFailures();
    }

    @Override
    public void flush(int rank) {
        routes.checkOpen();
        routes.checkRank(rank);
        lanes.await(rank);
        Route route = routes.existing(rank);
        if (route != null) {
            route.drain();
        }
        lanes.throwFailures(rank);
    }

    /** Flushes around a collective. A failure waits until that is over, or the other ranks would wait for this one. */
    void flushAround(Runnable collective) {
        awaitStarted();
        collective.run();
        lanes.throwFailures();
    }

    /** Resolves the last futures once the network has stopped, and throws what no flush has if {@code report} is set. */
    void finish(boolean report) {
        lanes.await();
        if (report) {
            lanes.throwFailures();
        }
    }

    private void awaitStarted() {
        routes.checkOpen();
        lanes.await();
        // The structures' own non-blocking calls.
        routes.drain();
    }

    private long word(int operation, long pointer, long value, long expected) {
        WordAccess access = mapped[PointerLayout.rank(pointer)];
        return access != null
                ? access.word(operation, pointer, value, expected)
                : routedWord(operation, pointer, value, expected);
    }

    private long routedWord(int operation, long pointer, long value, long expected) {
        Route route = routeTo(pointer);
        if (route instanceof MappedRoute direct) {
            return direct.heap().access().word(operation, pointer, value, expected);
        }
        return MemoryHandler.callWord(route, operation, pointer, value, expected);
    }

    @Override
    protected Route routeTo(long pointer) {
        routes.checkOpen();
        if (!PointerLayout.namesSegment(pointer)) {
            throw SegmentAccess.namesNothing(pointer);
        }
        int rank = PointerLayout.rank(pointer);
        if (rank >= routes.size()) {
            throw new InvalidPointerException(
                    PointerLayout.describe(pointer) + " is made up: the ranks are 0 to " + (routes.size() - 1));
        }
        return routes.to(rank);
    }
}
