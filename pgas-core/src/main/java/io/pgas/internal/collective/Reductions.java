package io.pgas.internal.collective;

import static io.pgas.internal.collective.Arguments.readable;
import static io.pgas.internal.collective.Arguments.writable;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.pgas.Reduction;
import io.pgas.Span;
import io.pgas.internal.collective.Signature.Kind;
import io.pgas.internal.rma.Updates;
import java.lang.foreign.MemorySegment;

/**
 * The collectives that combine data. Short data is gathered, and each member does all the arithmetic. Long data is combined on its way,
 * a block at a time.
 *
 * <p>The order of the arithmetic depends only on the number of members. A reduction follows a binomial tree towards the last rank,
 * whose every step combines two adjacent runs of ranks, the lower on the left. A scan goes from left to right.
 */
final class Reductions {
    /** A block is still in the cache when its result comes back. */
    private static final long BLOCK_BYTES = 1 << 20;

    private final Members members;
    private final int rank;
    private final int size;
    private final Dissemination rounds;
    private final Channel channel;
    private final Gather gather;
    private final Combiner combiner = new Combiner();
    private final ReduceScatter halving;

    /** A copy of one block of this member's data. */
    private final Scratch copy = new Scratch();

    Reductions(Members members, Dissemination rounds, Channel channel, Gather gather) {
        this.members = members;
        this.rank = members.rank();
        this.size = members.size();
        this.rounds = rounds;
        this.channel = channel;
        this.gather = gather;
        this.halving = new ReduceScatter(members, channel, combiner);
    }

    /** Reduces the bits of one long or double, in the same messages as a span of one would take. */
    long allReduce(Reduction reduction, Class<?> type, long bits) {
        int update = Updates.of(type, reduction);
        gather.reset(bits);
        rounds.run(Signature.of(Kind.ALL_REDUCE, 0, reduction, type, 1), gather);
        long[] values = gather.blocks.words;
        for (int distance = 1; distance < size; distance *= 2) {
            for (int member = size - 1; member >= distance; member -= 2 * distance) {
                int higher = gather.indexOf(member);
                values[higher] = Updates.combine(update, values[gather.indexOf(member - distance)], values[higher]);
            }
        }
        return values[gather.indexOf(size - 1)];
    }

    void allReduce(Reduction reduction, Span span) {
        long signature = select(Kind.ALL_REDUCE, 0, reduction, span);
        MemorySegment data = writable(span);
        allReduce(signature, data, 0, data.byteSize());
    }

    void reduce(int root, Reduction reduction, Span span) {
        Arguments.checkRoot(root, members);
        long signature = select(Kind.REDUCE, root, reduction, span);
        MemorySegment data = rank == root ? writable(span) : readable(span);
        long bytes = data.byteSize();
        if (isShort(bytes)) {
            gather.reset(data, 0, bytes);
            rounds.run(signature, gather);
            if (rank == root) {
                foldGathered(data, 0, bytes);
            }
            return;
        }
        copy.reserve(rank == root ? 0 : Scratch.wordsFor(Math.min(bytes, BLOCK_BYTES)));
        rounds.reserve(bytes);
        rounds.agree(signature);
        for (long start = 0; start < bytes; start += BLOCK_BYTES) {
            long block = Math.min(BLOCK_BYTES, bytes - start);
            if (rank == root) {
                halving.reduce(root, data, start, block);
            } else {
                MemorySegment.copy(data, start, copy.segment, 0, block);
                halving.reduce(root, copy.segment, 0, block);
            }
        }
    }

    void scan(Kind kind, Reduction reduction, Span span) {
        long signature = select(kind, 0, reduction, span);
        MemorySegment data = writable(span);
        boolean exclusive = kind == Kind.EXCLUSIVE_SCAN;
        if (Copies.isShortToGather(data.byteSize(), size)) {
            scanGathered(signature, data, exclusive ? rank - 1 : rank);
        } else {
            scanAlongChain(signature, data, exclusive);
        }
        if (exclusive && rank == 0) {
            combiner.fillWithIdentity(data);
        }
    }

    /** Reduces the values, and then takes the least location among the members that had the result. */
    void allReduceWithLocation(Reduction reduction, Span valueSpan, Span locationSpan) {
        long signature = select(Kind.ALL_REDUCE_WITH_LOCATION, 0, reduction, valueSpan);
        long length = valueSpan.length();
        if (reduction != Reduction.MIN && reduction != Reduction.MAX) {
            throw new IllegalArgumentException("only MIN and MAX have a location, not " + reduction);
        }
        if (locationSpan.element().carrier() != long.class || locationSpan.length() != length) {
            throw new IllegalArgumentException(
                    "the locations of " + valueSpan + " must be a long[" + length + "], not " + locationSpan);
        }
        MemorySegment values = writable(valueSpan);
        MemorySegment locations = writable(locationSpan);
        Arguments.checkApart(values, locations, "the values and the locations");
        Class<?> type = valueSpan.element().carrier();
        int width = combiner.elementBytes();
        long most = Math.min(length, BLOCK_BYTES / Long.BYTES);
        // All the memory comes first, so that a lack of it cannot leave half a result.
        copy.reserve((int) most);
        if (size / 2 * most > Dissemination.MOST_INLINE_WORDS) {
            rounds.reserve(Math.max(most * Long.BYTES, Copies.MOST_GATHERED_BYTES));
        }
        long first = 0;
        do {
            long count = Math.min(most, length - first);
            MemorySegment.copy(values, first * width, copy.segment, 0, count * width);
            combiner.select(type, reduction);
            allReduce(signature, values, first * width, count * width);
            for (long index = first; index < first + count; index++) {
                if (bitsOf(type, values, index) != bitsOf(type, copy.segment, index - first)) {
                    locations.setAtIndex(JAVA_LONG_UNALIGNED, index, Long.MAX_VALUE);
                }
            }
            combiner.select(long.class, Reduction.MIN);
            allReduce(signature, locations, first * Long.BYTES, count * Long.BYTES);
            first += count;
        } while (first < length);
    }

    private long select(Kind kind, int root, Reduction reduction, Span span) {
        Class<?> type = span.element().carrier();
        combiner.select(type, reduction);
        return Signature.of(kind, root, reduction, type, span.length());
    }

    private boolean isShort(long bytes) {
        return bytes * size <= Copies.MOST_GATHERED_BYTES;
    }

    private void allReduce(long signature, MemorySegment data, long start, long bytes) {
        if (isShort(bytes)) {
            gather.reset(data, start, bytes);
            rounds.run(signature, gather);
            foldGathered(data, start, bytes);
            return;
        }
        rounds.reserve(bytes);
        rounds.agree(signature);
        for (long done = 0; done < bytes; done += BLOCK_BYTES) {
            halving.allReduce(data, start + done, Math.min(BLOCK_BYTES, bytes - done));
        }
    }

    private void foldGathered(MemorySegment result, long start, long bytes) {
        MemorySegment blocks = gather.blocks.segment;
        for (int distance = 1; distance < size; distance *= 2) {
            for (int member = size - 1; member >= distance; member -= 2 * distance) {
                combiner.combine(blocks, gather.offsetOf(member - distance), blocks, gather.offsetOf(member), bytes);
            }
        }
        MemorySegment.copy(blocks, gather.offsetOf(size - 1), result, start, bytes);
    }

    private void scanGathered(long signature, MemorySegment data, int last) {
        long bytes = data.byteSize();
        gather.reset(data, 0, bytes);
        rounds.run(signature, gather);
        MemorySegment blocks = gather.blocks.segment;
        for (int member = 1; member <= last; member++) {
            combiner.combine(blocks, gather.offsetOf(member - 1), blocks, gather.offsetOf(member), bytes);
        }
        if (last >= 0) {
            MemorySegment.copy(blocks, gather.offsetOf(last), data, 0, bytes);
        }
    }

    /** Each member adds its block to the prefix from the one before, and passes that on while those before work on later blocks. */
    private void scanAlongChain(long signature, MemorySegment data, boolean exclusive) {
        long bytes = data.byteSize();
        boolean keepsPrefix = exclusive && rank > 0;
        copy.reserve(keepsPrefix ? Scratch.wordsFor(Math.min(bytes, Copies.CHAIN_BLOCK_BYTES)) : 0);
        rounds.reserve(bytes);
        rounds.agree(signature);
        for (long start = 0; start < bytes; start += Copies.CHAIN_BLOCK_BYTES) {
            long block = Math.min(Copies.CHAIN_BLOCK_BYTES, bytes - start);
            if (keepsPrefix) {
                MemorySegment.copy(data, start, copy.segment, 0, block);
                channel.receive(rank - 1, data, start, block, Channel.COPY);
                combiner.combine(data, start, copy.segment, 0, block);
            } else if (rank > 0) {
                channel.receive(rank - 1, data, start, block, combiner.fromLower);
            }
            if (rank < size - 1) {
                channel.send(rank + 1, keepsPrefix ? copy.segment : data, keepsPrefix ? 0 : start, block);
            }
        }
    }

    /** Returns bits that tell an element from every other, but not one NaN from another. */
    private static long bitsOf(Class<?> type, MemorySegment elements, long index) {
        if (type == double.class) {
            return Double.doubleToLongBits(elements.getAtIndex(JAVA_DOUBLE_UNALIGNED, index));
        }
        if (type == float.class) {
            return Float.floatToIntBits(elements.getAtIndex(JAVA_FLOAT_UNALIGNED, index));
        }
        return type == long.class
                ? elements.getAtIndex(JAVA_LONG_UNALIGNED, index)
                : elements.getAtIndex(JAVA_INT_UNALIGNED, index);
    }
}
