package io.pgas.internal.collective;

import java.lang.foreign.MemorySegment;

/**
 * Reduces a block so that each of P members ends with one P-th of the result, and then collects those pieces: recursive halving and
 * doubling, with Rabenseifner's binary blocks (2004) where the members are no power of two. With P = 1 it is a binomial tree.
 *
 * <p>Members are placed backwards, from the last rank. At distance d, the run of d places at a multiple of 2d merges with the run
 * behind it, which has the lower ranks and may be shorter. The first min(P, largest power of two) places of a run are its holders, and
 * share its partial result in the bit-reversed order of their places. Two full runs with fewer than P holders each swap halves, which
 * doubles the holders. Otherwise the run behind hands its pieces over to the one in front.
 *
 * <p>Either way every element is combined in the one tree of {@link Reductions}, so its bits do not depend on P.
 */
final class ReduceScatter {
    /** Halving stops here, where one more message costs as much as the bytes that it would save. */
    private static final long LEAST_PIECE_BYTES = 8 << 10;

    private final int size;
    private final int place;
    private final Channel channel;
    private final Combiner combiner;

    // The block under way.
    private MemorySegment data = MemorySegment.NULL;
    private long start;
    private long elements;
    private int pieces;

    ReduceScatter(Members members, Channel channel, Combiner combiner) {
        this.size = members.size();
        this.place = size - 1 - members.rank();
        this.channel = channel;
        this.combiner = combiner;
    }

    /** Replaces a block by its reduction on every member. */
    void allReduce(MemorySegment segment, long offset, long bytes) {
        try {
            scatter(segment, offset, bytes);
            for (int distance = Integer.highestOneBit(size - 1); distance > 0; distance /= 2) {
                merge(distance, false);
            }
        } finally {
            data = MemorySegment.NULL;
        }
    }

    /** Replaces a block by its reduction on the root, and by partial results elsewhere. */
    void reduce(int root, MemorySegment segment, long offset, long bytes) {
        try {
            scatter(segment, offset, bytes);
            boolean isRoot = memberAt(place) == root;
            for (int holder = 0; holder < pieces; holder++) {
                if (isRoot && holder != place) {
                    receive(holder, holder, pieces, Channel.COPY);
                } else if (!isRoot && holder == place) {
                    channel.send(root, data, startOf(holder, pieces), bytesOf(holder, pieces));
                }
            }
        } finally {
            data = MemorySegment.NULL;
        }
    }

    private void scatter(MemorySegment segment, long offset, long bytes) {
        data = segment;
        start = offset;
        elements = bytes / combiner.elementBytes();
        pieces = Integer.highestOneBit(Math.clamp(bytes / LEAST_PIECE_BYTES, 1, size));
        for (int distance = 1; distance < size; distance *= 2) {
            merge(distance, true);
        }
    }

    /** Merges this member's run with its neighbour, or if not {@code reducing}, sends the result back along the same ways. */
    private void merge(int distance, boolean reducing) {
        int front = place & -(2 * distance);
        int behind = Math.min(distance, size - front - distance);
        int index = place & (distance - 1);
        boolean isBehind = (place & distance) != 0;
        if (behind <= 0) {
            return;
        }
        if (behind == distance && distance < pieces) {
            swap(distance, reducing, isBehind);
            return;
        }
        int frontHolders = Math.min(distance, pieces);
        int behindHolders = Math.min(Integer.highestOneBit(behind), pieces);
        if (isBehind) {
            for (int holder = index; index < behindHolders && holder < frontHolders; holder += behindHolders) {
                if (reducing) {
                    send(front + holder, holder, frontHolders);
                } else {
                    receive(front + holder, holder, frontHolders, Channel.COPY);
                }
            }
        } else if (index < frontHolders) {
            int partner = front + distance + index % behindHolders;
            if (reducing) {
                receive(partner, index, frontHolders, combiner.fromLower);
            } else {
                send(partner, index, frontHolders);
            }
        }
    }

    private void swap(int distance, boolean reducing, boolean isBehind) {
        int holders = 2 * distance;
        int own = place & (holders - 1);
        int sent = reducing ? own ^ distance : own;
        int received = sent ^ distance;
        int partner = memberAt(place ^ distance);
        channel.exchange(
                partner,
                data,
                startOf(sent, holders),
                bytesOf(sent, holders),
                partner,
                data,
                startOf(received, holders),
                bytesOf(received, holders),
                !reducing ? Channel.COPY : isBehind ? combiner.fromHigher : combiner.fromLower);
    }

    private void send(int to, int holder, int holders) {
        channel.send(memberAt(to), data, startOf(holder, holders), bytesOf(holder, holders));
    }

    private void receive(int from, int holder, int holders, Channel.Sink sink) {
        channel.receive(memberAt(from), data, startOf(holder, holders), bytesOf(holder, holders), sink);
    }

    private long startOf(int holder, int holders) {
        return start + boundary(shareOf(holder, holders), holders);
    }

    private long bytesOf(int holder, int holders) {
        long share = shareOf(holder, holders);
        return boundary(share + 1, holders) - boundary(share, holders);
    }

    private long boundary(long share, int holders) {
        return elements * share / holders * combiner.elementBytes();
    }

    private static long shareOf(int holder, int holders) {
        return (Integer.toUnsignedLong(Integer.reverse(holder)) * holders) >>> Integer.SIZE;
    }

    private int memberAt(int somePlace) {
        return size - 1 - somePlace;
    }
}
