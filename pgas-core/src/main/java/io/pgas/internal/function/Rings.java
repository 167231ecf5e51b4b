package io.pgas.internal.function;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.GlobalMemory;
import io.pgas.GlobalPtr;
import io.pgas.MemoryView;
import io.pgas.Pgas;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.Transfers;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.rma.WordWaits;
import io.pgas.internal.runtime.RunningRank;
import io.pgas.internal.window.OpenWindow;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * A stream of bytes from each rank to each rank, itself included, as a ring in the receiver's part of a window.
 *
 * <p>A ring has one writer and one reader, and each has a counter that only grows, in the other's part. The writer puts bytes and then
 * raises {@code written}, so the reader sees whole bytes. The reader copies them out and then raises {@code credit}, and the writer
 * stays within one ring of that. Credit goes back each quarter of a ring, so a writer whose reader keeps reading always gets room.
 * Everybody polls only its own memory, and a death leaves at worst bytes that were never announced.
 *
 * <pre>
 * part:  0 doorbell    64 count of changes to the states    128 written, credit and state, each a long for every rank    rings
 * </pre>
 */
final class Rings {
    /** A state: the rank has a backlog, and asks programs to stop calling. */
    static final long CONGESTED = 1;

    /** A state: the rank will send nothing more, though it may live. */
    static final long STOPPED = 2;

    private static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();
    private static final long DOORBELL = 0;
    private static final long STATE_CHANGES = 64;
    private static final long WORDS = 128;
    private static final int WRITTEN = 0;
    private static final int CREDIT = 1;
    private static final int STATE = 2;
    private static final int RINGS = 3;

    private static final int ALL_RINGS_BYTES = 4 << 20;
    private static final int SHORTEST_RING = 16 << 10;
    private static final int LONGEST_RING = 256 << 10;

    /** How soon a waiter looks whether the rank that it waits for is still there. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(50);

    private final Pgas pgas;
    private final GlobalMemory memory;
    private final int rank;
    private final int size;
    private final int ringBytes;
    private final OpenWindow window;
    private final MemoryView view;
    private final MemorySegment own;

    /** A collective. */
    Rings(Pgas pgas) {
        this.pgas = pgas;
        this.memory = pgas.memory();
        this.rank = pgas.rank();
        this.size = pgas.size();
        this.ringBytes = Math.clamp(Integer.highestOneBit(ALL_RINGS_BYTES / size), SHORTEST_RING, LONGEST_RING);
        this.window = (OpenWindow) pgas.createWindow(ring(size));
        this.view = memory.view(window.pointer(rank));
        this.own = view.segment();
    }

    int size() {
        return size;
    }

    int quarterBytes() {
        return ringBytes / 4;
    }

    OpenWindow window() {
        return window;
    }

    void closeView() {
        view.close();
    }

    /** Returns how many adjacent bytes may be written to a rank from a position of the stream on. */
    int room(int receiver, long position) {
        return (int) Math.min(read(word(CREDIT, receiver)) + ringBytes - position, ringBytes - position % ringBytes);
    }

    CompletableFuture<?> write(int receiver, long position, Span bytes) {
        GlobalPtr part = window.pointer(receiver);
        return start(transfers -> {
            GlobalPtr data = part.plus(ring(rank) + position % ringBytes);
            transfers.putSignal(data, bytes, part.plus(word(WRITTEN, rank)), Reduction.SUM, bytes.length());
            transfers.signal(part.plus(DOORBELL), Reduction.SUM, 1);
        });
    }

    /** Waits, though not for long, until there is room at a position. */
    void awaitRoom(int receiver, long position) {
        await(word(CREDIT, receiver), credit -> credit + ringBytes > position);
    }

    /** Returns how many adjacent bytes have come from a rank from a position of the stream on. */
    int available(int sender, long position) {
        long arrived = read(word(WRITTEN, sender)) - position;
        return arrived == 0 ? 0 : (int) Math.min(arrived, ringBytes - position % ringBytes);
    }

    /** Appends so many of the available bytes to a buffer, beyond its limit. */
    void copy(int sender, long position, ByteBuffer into, int length) {
        MemorySegment.copy(own, JAVA_BYTE, ring(sender) + position % ringBytes, into.array(), into.limit(), length);
        into.limit(into.limit() + length);
    }

    CompletableFuture<?> credit(int sender, long position) {
        GlobalPtr credit = window.pointer(sender).plus(word(CREDIT, rank));
        return start(transfers -> transfers.signal(credit, Reduction.MAX, position));
    }

    /** Returns a number that changes after each write to this rank. */
    long doorbell() {
        return read(DOORBELL);
    }

    void ringOwnDoorbell() {
        memory.signal(window.pointer(rank).plus(DOORBELL), Reduction.SUM, 1);
    }

    /** Sleeps until the doorbell no longer shows {@code seen}. It spins only at first, so an idle rank takes no core. */
    void awaitDoorbell(long seen) {
        RunningRank host = (RunningRank) pgas;
        GlobalPtr doorbell = window.pointer(rank).plus(DOORBELL);
        // A call that follows soon then needs no switch of threads.
        if (host.driveNetworkUntil(() -> doorbell() != seen)) {
            return;
        }
        do {
            await(DOORBELL, now -> now != seen);
        } while (Thread.currentThread().isVirtual() && doorbell() == seen);
        while (doorbell() == seen && host.route(rank).heap() instanceof FormattedHeap heap) {
            WordWaits.sleepUntilSignal(heap, doorbell.bits(), seen);
        }
    }

    /** Sets or clears one of this rank's states, as another sees them. */
    CompletableFuture<?> announce(int observer, long state, boolean holds) {
        GlobalPtr part = window.pointer(observer);
        return start(transfers -> {
            transfers.accumulateLong(
                    part.plus(word(STATE, rank)), holds ? Reduction.OR : Reduction.AND, holds ? state : ~state);
            transfers.signal(part.plus(STATE_CHANGES), Reduction.SUM, 1);
        });
    }

    boolean isIn(int other, long state) {
        return (read(word(STATE, other)) & state) != 0;
    }

    long stateChanges() {
        return read(STATE_CHANGES);
    }

    /** Waits, though not for long, until some rank's state has changed. */
    void awaitStateChange(long seen) {
        await(STATE_CHANGES, changes -> changes != seen);
    }

    /** Throws unless a rank can still answer. One that is closing can, since its handlers run until all have closed. */
    void checkAlive(int other) {
        pgas.routeKind(other);
        if (isIn(other, STOPPED)) {
            throw new RankUnavailableException(other, Outcome.NOT_APPLIED, "has stopped its remote functions");
        }
    }

    /** The thread may be a program's that has begun to close, and other ranks' calls must not wait or fail for that. */
    private CompletableFuture<?> start(Consumer<Transfers> writes) {
        CompletableFuture<?>[] started = new CompletableFuture<?>[1];
        RunningRank.runWhileClosing(() -> started[0] = memory.nonBlocking().track(writes));
        return started[0];
    }

    private void await(long offset, LongPredicate condition) {
        memory.waitUntil(window.pointer(rank).plus(offset), condition, LONGEST_WAIT);
    }

    private long read(long offset) {
        return (long) WORD.getVolatile(own, offset);
    }

    private long word(int kind, int other) {
        return WORDS + ((long) kind * size + other) * Long.BYTES;
    }

    private long ring(int sender) {
        return word(RINGS, 0) + (long) sender * ringBytes;
    }
}
