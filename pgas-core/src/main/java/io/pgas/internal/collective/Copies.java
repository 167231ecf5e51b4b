package io.pgas.internal.collective;

import static io.pgas.internal.collective.Arguments.readable;
import static io.pgas.internal.collective.Arguments.writable;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.Span;
import io.pgas.internal.collective.Signature.Kind;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that move data unchanged. Short data takes log N steps through scratch memory, since then a message costs more than
 * its bytes. Long data goes from span to span, by the way that sends the fewest bytes.
 */
final class Copies {
    /** Up to this many bytes from all members, or a block of {@link #MOST_GATHERED_BLOCK_BYTES}, a gather takes log N steps. */
    static final long MOST_GATHERED_BYTES = 16 << 10;

    private static final long MOST_GATHERED_BLOCK_BYTES = 1 << 10;

    /** Up to this size, forwarding an all-to-all's blocks costs less than a message to every member. */
    private static final long MOST_FORWARDED_BYTES = 256;

    /** What a member of a chain receives while it passes on the block before. */
    static final long CHAIN_BLOCK_BYTES = 256 << 10;

    private final Members members;
    private final int rank;
    private final int size;
    private final Dissemination rounds;
    private final Channel channel;
    private final Gather gather;
    private final Broadcast broadcast;
    private final AllToAll forwarding;

    Copies(Members members, Dissemination rounds, Channel channel, Gather gather) {
        this.members = members;
        this.rank = members.rank();
        this.size = members.size();
        this.rounds = rounds;
        this.channel = channel;
        this.gather = gather;
        this.broadcast = new Broadcast(members);
        this.forwarding = new AllToAll(members);
    }

    static boolean isShortToGather(long blockBytes, int members) {
        return blockBytes <= MOST_GATHERED_BLOCK_BYTES || blockBytes * members <= MOST_GATHERED_BYTES;
    }

    void broadcast(Kind kind, int root, Span span) {
        Arguments.checkRoot(root, members);
        MemorySegment data = rank == root ? readable(span) : writable(span);
        long bytes = data.byteSize();
        long signature = Signature.of(kind, root, span.element().carrier(), span.length());
        if (bytes <= Dissemination.MOST_INLINE_WORDS * Long.BYTES) {
            broadcast.reset(root, bytes);
            if (rank == root) {
                MemorySegment.copy(data, 0, broadcast.value.segment, 0, bytes);
            }
            rounds.run(signature, broadcast);
            if (rank != root) {
                MemorySegment.copy(broadcast.value.segment, 0, data, 0, bytes);
            }
            return;
        }
        rounds.reserve(bytes);
        rounds.agree(signature);
        int afterRoot = Math.floorMod(rank - root, size);
        if (size > 2 && bytes >= size * CHAIN_BLOCK_BYTES) {
            passAlongChain(afterRoot, data);
        } else {
            passDownTree(afterRoot, data);
        }
    }

    void allGather(Kind kind, Span ownSpan, Span allSpan) {
        MemorySegment all = gathered(ownSpan, allSpan);
        MemorySegment own = readable(ownSpan);
        long signature = Signature.of(kind, 0, ownSpan.element().carrier(), ownSpan.length());
        if (gatherIfShort(signature, own, all)) {
            return;
        }
        // A ring: each member passes on the block that it received last.
        long bytes = own.byteSize();
        MemorySegment.copy(own, 0, all, rank * bytes, bytes);
        for (int step = 0; step < size - 1; step++) {
            long sent = members.before(step) * bytes;
            long received = members.before(step + 1) * bytes;
            channel.exchange(members.after(1), all, sent, bytes, members.before(1), all, received, bytes, Channel.COPY);
        }
    }

    void gather(int root, Span ownSpan, @Nullable Span allSpan) {
        Arguments.checkRoot(root, members);
        MemorySegment all = rank == root
                ? gathered(ownSpan, Objects.requireNonNull(allSpan, "the root needs a span to gather into"))
                : null;
        MemorySegment own = readable(ownSpan);
        long bytes = own.byteSize();
        if (gatherIfShort(Signature.of(Kind.GATHER, root, ownSpan.element().carrier(), ownSpan.length()), own, all)) {
            return;
        }
        if (all == null) {
            channel.send(root, own, 0, bytes);
            return;
        }
        MemorySegment.copy(own, 0, all, rank * bytes, bytes);
        for (int distance = 1; distance < size; distance++) {
            int member = members.after(distance);
            channel.receive(member, all, member * bytes, bytes, Channel.COPY);
        }
    }

    void allToAll(Span outgoingSpan, Span incomingSpan) {
        Class<?> type = outgoingSpan.element().carrier();
        long length = outgoingSpan.length();
        if (length % size != 0 || incomingSpan.element().carrier() != type || incomingSpan.length() != length) {
            throw new IllegalArgumentException("allToAll takes two spans of one type and length, which " + size
                    + " ranks can share equally, not " + outgoingSpan + " and " + incomingSpan);
        }
        MemorySegment outgoing = readable(outgoingSpan);
        MemorySegment incoming = writable(incomingSpan);
        Arguments.checkApart(outgoing, incoming, "the outgoing and the incoming span");
        long signature = Signature.of(Kind.ALL_TO_ALL, 0, type, length);
        long bytes = outgoing.byteSize() / size;
        if (bytes <= MOST_FORWARDED_BYTES) {
            forwarding.reset(bytes);
            MemorySegment blocks = forwarding.blocks.segment;
            for (int member = 0; member < size; member++) {
                MemorySegment.copy(outgoing, member * bytes, blocks, forwarding.offsetFor(member), bytes);
            }
            rounds.run(signature, forwarding);
            for (int member = 0; member < size; member++) {
                MemorySegment.copy(blocks, forwarding.offsetFrom(member), incoming, member * bytes, bytes);
            }
            return;
        }
        rounds.reserve(bytes);
        rounds.agree(signature);
        for (int distance = 1; distance < size; distance++) {
            int to = members.after(distance);
            int from = members.before(distance);
            channel.exchange(to, outgoing, to * bytes, bytes, from, incoming, from * bytes, bytes, Channel.COPY);
        }
        MemorySegment.copy(outgoing, rank * bytes, incoming, rank * bytes, bytes);
    }

    /**
     * Exchanges arrays of any lengths. The members first learn the longest, and then forward the lengths. Short arrays travel with
     * those, and long ones go straight to their members, so that an empty one costs no connection.
     */
    <A> A[] allToAll(A[] outgoing, Function<A, Span> view, IntFunction<A> create) {
        if (outgoing.length != size) {
            throw new IllegalArgumentException(
                    "allToAll takes an array for each of the " + size + " ranks, not " + outgoing.length);
        }
        List<MemorySegment> sources = Arrays.stream(outgoing)
                .map(array -> view.apply(Objects.requireNonNull(array, "send an empty array rather than null")))
                .map(Span::segment)
                .toList();
        var lengths = sources.stream().mapToLong(MemorySegment::byteSize).summaryStatistics();
        Arguments.checkBytes(lengths.getSum());
        var element = view.apply(outgoing[0]).element();
        long signature = Signature.of(Kind.ALL_TO_ALL_ARRAYS, 0, element.carrier(), 0);
        Greatest longest = new Greatest(lengths.getMax());
        rounds.run(signature, longest);

        boolean forwarded = longest.value <= MOST_FORWARDED_BYTES;
        if (!forwarded) {
            rounds.reserve(longest.value);
        }
        forwarding.reset(Long.BYTES + (forwarded ? longest.value : 0));
        MemorySegment blocks = forwarding.blocks.segment;
        for (int member = 0; member < size; member++) {
            MemorySegment source = sources.get(member);
            long block = forwarding.offsetFor(member);
            blocks.set(JAVA_LONG, block, source.byteSize());
            MemorySegment.copy(source, 0, blocks, block + Long.BYTES, forwarded ? source.byteSize() : 0);
        }
        rounds.run(signature, forwarding);

        A[] incoming = outgoing.clone();
        for (int distance = 0; distance < size; distance++) {
            int to = members.after(distance);
            int from = members.before(distance);
            long block = forwarding.offsetFrom(from);
            long bytes = blocks.get(JAVA_LONG, block);
            incoming[from] = create.apply((int) (bytes / element.byteSize()));
            MemorySegment target = view.apply(incoming[from]).segment();
            MemorySegment source = sources.get(to);
            if (forwarded) {
                MemorySegment.copy(blocks, block + Long.BYTES, target, 0, bytes);
            } else if (distance == 0) {
                target.copyFrom(source);
            } else {
                channel.exchange(to, source, 0, source.byteSize(), from, target, 0, bytes, Channel.COPY);
            }
        }
        return incoming;
    }

    /** Runs the rounds, and tells whether that was all. If not, the channel is ready for the blocks. */
    private boolean gatherIfShort(long signature, MemorySegment own, @Nullable MemorySegment all) {
        long bytes = own.byteSize();
        if (!isShortToGather(bytes, size)) {
            rounds.reserve(bytes);
            rounds.agree(signature);
            return false;
        }
        gather.reset(own, 0, bytes);
        rounds.run(signature, gather);
        if (all != null) {
            gather.copyTo(all, bytes);
        }
        return true;
    }

    private MemorySegment gathered(Span own, Span all) {
        if (all.element().carrier() != own.element().carrier() || all.length() != own.length() * size) {
            throw new IllegalArgumentException("gathering " + own + " from " + size + " ranks needs a span of "
                    + own.length() * size + " such elements, not " + all);
        }
        return writable(all);
    }

    private void passDownTree(int afterRoot, MemorySegment data) {
        for (int distance = 1; distance < size; distance *= 2) {
            if (Integer.highestOneBit(afterRoot) == distance) {
                channel.receive(members.before(distance), data, 0, data.byteSize(), Channel.COPY);
            } else if (afterRoot < distance && afterRoot + distance < size) {
                channel.send(members.after(distance), data, 0, data.byteSize());
            }
        }
    }

    /** Each member sends the data once, where a tree's root would send it log N times. */
    private void passAlongChain(int afterRoot, MemorySegment data) {
        long bytes = data.byteSize();
        for (long start = 0; start - CHAIN_BLOCK_BYTES < bytes; start += CHAIN_BLOCK_BYTES) {
            long earlier = start - CHAIN_BLOCK_BYTES;
            long sent = earlier < 0 || afterRoot == size - 1 ? 0 : Math.min(CHAIN_BLOCK_BYTES, bytes - earlier);
            long received = afterRoot == 0 ? 0 : Math.clamp(bytes - start, 0, CHAIN_BLOCK_BYTES);
            channel.exchange(
                    members.after(1), data, earlier, sent, members.before(1), data, start, received, Channel.COPY);
        }
    }
}
