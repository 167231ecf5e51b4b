package io.pgas.internal.collective;

import io.pgas.GlobalPtr;
import io.pgas.Reduction;
import io.pgas.Segment;
import io.pgas.Span;
import io.pgas.internal.collective.Signature.Kind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.SegmentAllocator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's collectives among one group of {@link Members}: the whole cluster, or a team. Groups share no state, so their collectives
 * can run at once. This class lets in one call at a time, sees each to an end, and gives a team's memory back.
 */
public final class Collectives {
    // What each member tells the others in a split.
    private static final int COLOR = 0;
    private static final int KEY = 1;
    private static final int MAILBOX = 2;
    private static final int SPLIT_FIELDS = 3;

    private final SegmentAllocator segments;
    private final Peers peers;
    private final Members members;
    private final int clusterRank;
    private final @Nullable Segment mailboxSegment;
    private final Mailbox mailbox;
    private final Channel channel;
    private final Dissemination rounds;
    private final Copies copies;
    private final Reductions reductions;

    /** Also hands the state of the objects above from one calling thread to the next. It stays set once a team has ended. */
    private final AtomicBoolean busy = new AtomicBoolean();

    /** The team's handle and its open windows. */
    private final AtomicInteger users = new AtomicInteger(1);

    private final AtomicLong windows = new AtomicLong();
    private final Runnable barrier = this::runBarrier;

    /** Makes those of the whole cluster. */
    public Collectives(FormattedHeap heap, SegmentAllocator segments, Peers peers) {
        this(heap, segments, peers, Members.ofCluster(heap.rank(), heap.header().clusterSize()), null);
    }

    private Collectives(
            FormattedHeap heap,
            SegmentAllocator segments,
            Peers peers,
            Members members,
            @Nullable Segment mailboxSegment) {
        this.segments = segments;
        this.peers = peers;
        this.members = members;
        this.clusterRank = heap.rank();
        this.mailboxSegment = mailboxSegment;
        this.mailbox = new Mailbox(heap, peers, members);
        this.channel = new Channel(mailbox, segments);
        this.rounds = new Dissemination(mailbox, channel);
        Gather gather = new Gather(members);
        this.copies = new Copies(members, rounds, channel, gather);
        this.reductions = new Reductions(members, rounds, channel, gather);
    }

    public Peers peers() {
        return peers;
    }

    public Members members() {
        return members;
    }

    /** Returns what runs a barrier, which is always the same object so that a call allocates none. */
    public Runnable barrier() {
        return barrier;
    }

    public void fence(long window) {
        synchronize(Signature.ofWindow(Kind.FENCE, window));
    }

    public void closeWindow(long window) {
        synchronize(Signature.ofWindow(Kind.CLOSE_WINDOW, window));
    }

    /** Returns every member's description of its part, end to end. If making one fails, this throws on every member. */
    public long[] createWindow(Supplier<long[]> part) {
        return run(() -> gatherLongs(Kind.CREATE_WINDOW, part.get()));
    }

    /** Keeps these collectives working until one more {@link #release}, and returns a number that all members give that window. */
    public long retainForWindow() {
        users.incrementAndGet();
        return windows.incrementAndGet();
    }

    /** Ends a team once it has no user left, without waiting for any other member. */
    public void release() {
        users.decrementAndGet();
        endIfUnused();
    }

    /**
     * Makes teams. If a rank is lost meanwhile, this may return on some members and throw on others, who must then tell their teams
     * not to wait for them. So a second run of rounds keeps every member from returning until all know their teams.
     */
    public Collectives split(int color, int key) {
        List<Segment> own = new ArrayList<>(1);
        List<Collectives> made = new ArrayList<>(1);
        try {
            return run(() -> {
                own.add(segments.attach(Inboxes.mailboxBytes(members.size())));
                long[] all = gatherLongs(
                        Kind.SPLIT,
                        new long[] {color, key, own.getFirst().pointer().bits()});
                made.add(new Collectives(mailbox.heap, segments, peers, teamOf(color, all), own.getFirst()));
                rounds.agree(Signature.of(Kind.SPLIT, 0));
                return made.getFirst();
            });
        } catch (RuntimeException | Error failure) {
            made.forEach(team -> team.mailbox.leave(failure));
            own.forEach(Segment::close);
            throw failure;
        }
    }

    private Members teamOf(int color, long[] all) {
        List<Integer> chosen = IntStream.range(0, members.size())
                .filter(member -> all[member * SPLIT_FIELDS + COLOR] == color)
                .boxed()
                .sorted(Comparator.comparingLong(member -> all[member * SPLIT_FIELDS + KEY]))
                .toList();
        return new Members(
                chosen.indexOf(members.rank()),
                chosen.stream().mapToInt(members::clusterRank).toArray(),
                chosen.stream()
                        .mapToLong(member -> all[member * SPLIT_FIELDS + MAILBOX])
                        .toArray());
    }

    public GlobalPtr broadcast(int root, GlobalPtr pointer) {
        return run(() -> {
            long[] bits = {members.rank() == root ? pointer.bits() : 0};
            copies.broadcast(Kind.BROADCAST_POINTER, root, Span.of(bits));
            return new GlobalPtr(bits[0]);
        });
    }

    public List<GlobalPtr> allGather(GlobalPtr pointer) {
        return Arrays.stream(run(() -> gatherLongs(Kind.ALL_GATHER_POINTERS, new long[] {pointer.bits()})))
                .mapToObj(GlobalPtr::new)
                .toList();
    }

    /** Exchanges arrays of one primitive type, which {@code view} turns into spans and {@code create} makes. */
    public <A> A[] allToAll(A[] outgoing, Function<A, Span> view, IntFunction<A> create) {
        return run(() -> copies.allToAll(outgoing, view, create));
    }

    public void broadcast(int root, Span data) {
        run(Kind.BROADCAST, root, Reduction.REPLACE, data, null);
    }

    public void allGather(Span own, Span all) {
        run(Kind.ALL_GATHER, 0, Reduction.REPLACE, own, all);
    }

    public void gather(int root, Span own, @Nullable Span all) {
        run(Kind.GATHER, root, Reduction.REPLACE, own, all);
    }

    public void allToAll(Span outgoing, Span incoming) {
        run(Kind.ALL_TO_ALL, 0, Reduction.REPLACE, outgoing, incoming);
    }

    public void allReduce(Reduction reduction, Span data) {
        run(Kind.ALL_REDUCE, 0, reduction, data, null);
    }

    public void reduce(int root, Reduction reduction, Span data) {
        run(Kind.REDUCE, root, reduction, data, null);
    }

    public void scan(Reduction reduction, Span data) {
        run(Kind.SCAN, 0, reduction, data, null);
    }

    public void exclusiveScan(Reduction reduction, Span data) {
        run(Kind.EXCLUSIVE_SCAN, 0, reduction, data, null);
    }

    public void allReduceWithLocation(Reduction reduction, Span values, Span locations) {
        run(Kind.ALL_REDUCE_WITH_LOCATION, 0, reduction, values, locations);
    }

    /** Reduces the bits of one long or double. */
    public long allReduce(Reduction reduction, Class<?> type, long bits) {
        enter();
        try {
            rounds.begin();
            long result = reductions.allReduce(reduction, type, bits);
            rounds.end();
            return result;
        } catch (RuntimeException | Error failure) {
            rounds.abandon(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    private void runBarrier() {
        synchronize(Signature.of(Kind.BARRIER, 0));
    }

    private void synchronize(long signature) {
        enter();
        try {
            rounds.begin();
            rounds.agree(signature);
            rounds.end();
        } catch (RuntimeException | Error failure) {
            rounds.abandon(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    /** Runs a collective on spans. It takes the arguments one by one, since a lambda that held them would be allocated. */
    private void run(Kind kind, int root, Reduction reduction, Span first, @Nullable Span second) {
        enter();
        try {
            rounds.begin();
            switch (kind) {
                case BROADCAST -> copies.broadcast(kind, root, first);
                case ALL_GATHER -> copies.allGather(kind, first, Objects.requireNonNull(second, "all"));
                case GATHER -> copies.gather(root, first, second);
                case ALL_TO_ALL -> copies.allToAll(first, Objects.requireNonNull(second, "incoming"));
                case ALL_REDUCE -> reductions.allReduce(reduction, first);
                case REDUCE -> reductions.reduce(root, reduction, first);
                case SCAN, EXCLUSIVE_SCAN -> reductions.scan(kind, reduction, first);
                case ALL_REDUCE_WITH_LOCATION ->
                    reductions.allReduceWithLocation(reduction, first, Objects.requireNonNull(second, "locations"));
                default -> throw new IllegalArgumentException(kind + " takes no span");
            }
            rounds.end();
        } catch (RuntimeException | Error failure) {
            rounds.abandon(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    private <T> T run(Supplier<T> collective) {
        enter();
        try {
            rounds.begin();
            T result = collective.get();
            rounds.end();
            return result;
        } catch (RuntimeException | Error failure) {
            rounds.abandon(failure);
            throw failure;
        } finally {
            exit();
        }
    }

    private long[] gatherLongs(Kind kind, long[] own) {
        long[] all = new long[own.length * members.size()];
        copies.allGather(kind, Span.of(own), Span.of(all));
        return all;
    }

    private void enter() {
        // Refuses a rank that has closed, and waits for a window that this thread has left closing.
        peers.route(clusterRank);
        if (!busy.compareAndSet(false, true)) {
            throw new IllegalStateException(
                    users.get() == 0
                            ? "this team is closed"
                            : "another thread of rank " + clusterRank + " is in a collective; make them one at a time,"
                                    + " in the same order, or give each thread a team of its own");
        }
    }

    private void exit() {
        if (mailboxSegment == null) {
            busy.setRelease(false);
        } else {
            // Either this sees that the last user has gone, or that user sees that no collective is under way.
            busy.set(false);
            endIfUnused();
        }
    }

    private void endIfUnused() {
        if (mailboxSegment != null && users.get() == 0 && busy.compareAndSet(false, true)) {
            mailbox.leave(null);
            channel.close();
            mailboxSegment.close();
        }
    }
}
