package io.pgas.internal.collective;

import static io.pgas.internal.collective.Dissemination.Exchange.NOTHING;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.pgas.GlobalPtr;
import io.pgas.OutOfGlobalMemoryException;
import io.pgas.PgasException;
import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.internal.collective.Signature.Kind;
import io.pgas.internal.rma.Updates;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The collectives, each as a {@link Signature} and what it sends in the rounds of a {@link Dissemination}. Results reach the user's
 * memory only after the last round, when all ranks are known to agree.
 */
public final class Collectives {
    /** What one rank may pass to a collective, or get from an all-gather. */
    private static final long MOST_BYTES = 1L << 30;

    /** Up to this many bytes from all ranks, a reduction gathers everything, which takes half the rounds. */
    private static final long MOST_GATHERED_BYTES = 16 << 10;

    private final Dissemination rounds;
    private final int rank;
    private final int size;

    public Collectives(Dissemination rounds) {
        this.rounds = rounds;
        this.rank = rounds.rank();
        this.size = rounds.size();
    }

    public Peers peers() {
        return rounds.peers();
    }

    public void barrier() {
        synchronize(Signature.of(Kind.BARRIER, 0));
    }

    public void fence(long window) {
        synchronize(Signature.ofWindow(Kind.FENCE, window));
    }

    public void closeWindow(long window) {
        synchronize(Signature.ofWindow(Kind.CLOSE_WINDOW, window));
    }

    /** Returns every rank's description of its part, end to end. If making one fails, this throws on every rank. */
    public long[] createWindow(Supplier<long[]> part) {
        return gatherLongs(Kind.CREATE_WINDOW, part);
    }

    public GlobalPtr broadcast(int root, GlobalPtr pointer) {
        long[] bits = prepare(() -> new long[] {rank == root ? pointer.bits() : 0});
        broadcast(Kind.BROADCAST_POINTER, root, Span.of(bits));
        return new GlobalPtr(bits[0]);
    }

    public void broadcast(int root, Span data) {
        broadcast(Kind.BROADCAST, root, data);
    }

    public List<GlobalPtr> allGather(GlobalPtr pointer) {
        return Arrays.stream(gatherLongs(Kind.ALL_GATHER_POINTERS, () -> new long[] {pointer.bits()}))
                .mapToObj(GlobalPtr::new)
                .toList();
    }

    public void allGather(Span own, Span all) {
        Gather gather = prepare(() -> {
            if (all.element().carrier() != own.element().carrier() || all.length() != own.length() * size) {
                throw new IllegalArgumentException("gathering " + own + " from " + size + " ranks needs a span of "
                        + own.length() * size + " such elements, not " + all);
            }
            checkWritable(all);
            return new Gather(rank, size, bytesOf(own));
        });
        rounds.run(Signature.of(Kind.ALL_GATHER, 0, own), gather);
        gather.copyTo(all.segment());
    }

    @SuppressWarnings("EnumOrdinal") // Reduction keeps its order.
    public void allReduce(Reduction reduction, Span data) {
        int update = prepare(() -> Updates.of(data.element().carrier(), reduction));
        byte[] own = prepare(() -> bytesOf(checkWritable(data)));
        Signature signature = Signature.of(Kind.ALL_REDUCE, reduction.ordinal(), data);
        if ((long) own.length * size <= MOST_GATHERED_BYTES) {
            Gather gather = new Gather(rank, size, own);
            rounds.run(signature, gather);
            data.segment().copyFrom(Reduce.fold(gather, size, update));
        } else {
            rounds.run(signature, new Reduce(rank, size, update, own));
            Broadcast result = new Broadcast(rank, size, size - 1, own);
            rounds.run(signature, result);
            data.segment().copyFrom(MemorySegment.ofArray(result.value()));
        }
    }

    /** Exchanges arrays of one primitive type, which {@code view} turns into spans and {@code create} makes from bytes. */
    public <A> A[] allToAll(A[] outgoing, Function<A, Span> view, Function<MemorySegment, A> create) {
        AllToAll exchange = prepare(() -> {
            if (outgoing.length != size) {
                throw new IllegalArgumentException(
                        "allToAll takes an array for each of the " + size + " ranks, not " + outgoing.length);
            }
            List<Span> spans = Arrays.stream(outgoing)
                    .map(array -> view.apply(Objects.requireNonNull(array, "send an empty array rather than null")))
                    .toList();
            checkBytes(
                    spans.stream().mapToLong(span -> span.segment().byteSize()).sum());
            return new AllToAll(rank, spans.stream().map(Collectives::bytesOf).toArray(byte[][]::new));
        });
        Class<?> type = view.apply(outgoing[0]).element().carrier();
        rounds.run(Signature.ofElements(Kind.ALL_TO_ALL, type), exchange);
        A[] incoming = outgoing.clone();
        Arrays.setAll(incoming, peer -> create.apply(MemorySegment.ofArray(exchange.blockFrom(peer))));
        return incoming;
    }

    private void broadcast(Kind kind, int root, Span data) {
        Broadcast broadcast = prepare(() -> {
            if (root < 0 || root >= size) {
                throw new IllegalArgumentException("the root is " + root + ", but the ranks are 0 to " + (size - 1));
            }
            if (rank == root) {
                return new Broadcast(rank, size, root, bytesOf(data));
            }
            checkWritable(data);
            return new Broadcast(rank, size, root, NOTHING);
        });
        rounds.run(Signature.of(kind, root, data), broadcast);
        if (rank != root) {
            data.segment().copyFrom(MemorySegment.ofArray(broadcast.value()));
        }
    }

    private long[] gatherLongs(Kind kind, Supplier<long[]> making) {
        long[] own = prepare(making);
        Gather gather = new Gather(rank, size, bytesOf(Span.of(own)));
        rounds.run(Signature.of(kind, 0), gather);
        long[] all = new long[own.length * size];
        gather.copyTo(MemorySegment.ofArray(all));
        return all;
    }

    private void synchronize(Signature signature) {
        rounds.run(signature, new Broadcast(rank, size, 0, NOTHING));
    }

    /** Does what can fail before the rounds. A rank that fails still goes through them, to tell the others. */
    private <T> T prepare(Supplier<T> preparation) {
        try {
            return preparation.get();
        } catch (RuntimeException failure) {
            Kind kind = failure instanceof OutOfGlobalMemoryException ? Kind.OUT_OF_MEMORY : Kind.BAD_ARGUMENT;
            try {
                synchronize(Signature.of(kind, rank));
            } catch (PgasException | IllegalStateException secondary) {
                // The others' calls differ from this one, as intended; a lost rank is met again by the next collective.
            }
            throw failure;
        }
    }

    private static byte[] bytesOf(Span span) {
        checkBytes(span.segment().byteSize());
        return span.segment().toArray(JAVA_BYTE);
    }

    private static Span checkWritable(Span span) {
        MemorySegment segment = span.segment();
        checkBytes(segment.byteSize());
        if (segment.isReadOnly() || !segment.scope().isAlive() || !segment.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalArgumentException(
                    "the result's memory is read-only, closed or confined to another thread");
        }
        return span;
    }

    private static void checkBytes(long bytes) {
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("a collective carries at most " + MOST_BYTES + " bytes for a rank, not "
                    + bytes + "; split it into several");
        }
    }
}
