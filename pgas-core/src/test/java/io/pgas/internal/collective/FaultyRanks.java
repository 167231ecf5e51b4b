package io.pgas.internal.collective;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.internal.heap.FormattedHeap;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.route.Absence;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** The heaps of some ranks, joined by a network in which the test decides what becomes of each message of a collective. */
final class FaultyRanks implements AutoCloseable {
    private static final long HEAP_BYTES = 4 << 20;

    enum Fate {
        ARRIVES,
        /** It is read from its source only when its sender waits for it. */
        ARRIVES_LATE,
        /** Its sender finds that out only by waiting for it. */
        FAILS_LATE,
        /** Its sender is lost just before, and so sends no abort either. */
        KILLS_SENDER
    }

    interface Fates {
        Fate of(int sender, boolean lendsMemory);
    }

    private final List<HeapFile> files = new ArrayList<>();
    private final Set<Integer> lost = ConcurrentHashMap.newKeySet();
    private final Map<Completion, Runnable> late = new ConcurrentHashMap<>();
    private final Fates fates;

    FaultyRanks(Path directory, int size, Fates fates) throws IOException {
        this.fates = fates;
        for (int rank = 0; rank < size; rank++) {
            HeapHeader header = new HeapHeader(UUID.randomUUID(), rank, size, false, HEAP_BYTES);
            files.add(HeapFile.create(directory.resolve("heap-" + rank), header, HEAP_BYTES));
        }
    }

    Collectives collectives(int rank) {
        return new Collectives(heapOf(rank), new SegmentAllocator(heapOf(rank)), new Others(rank));
    }

    Mailbox mailbox(int rank) {
        return new Mailbox(heapOf(rank), new Others(rank), Members.ofCluster(rank, files.size()));
    }

    int messagesInFlight() {
        return late.size();
    }

    @Override
    public void close() {
        files.forEach(HeapFile::close);
    }

    private FormattedHeap heapOf(int rank) {
        return files.get(rank).heap();
    }

    private final class Others implements Peers {
        private final int own;

        Others(int own) {
            this.own = own;
        }

        @Override
        public Route route(int rank) {
            return new FaultyRoute(own, rank);
        }

        @Override
        public Route routeIfPresent(int rank) {
            return route(rank);
        }

        @Override
        public boolean driveNetworkUntil(BooleanSupplier condition) {
            return false;
        }

        @Override
        public Absence absenceOf(int rank) {
            return lost.contains(rank) ? new Absence(rank, true) : null;
        }

        @Override
        public Absence departureOf(int rank) {
            return absenceOf(rank);
        }

        @Override
        public Absence findAbsence(int awaited, long sequence) {
            return absenceOf(awaited);
        }

        @Override
        public String loss(int rank) {
            return lost.contains(rank) ? "was killed" : null;
        }

        @Override
        public void onCompleted(long sequence) {}

        @Override
        public void onGivenUp(Absence absence) {}
    }

    private final class FaultyRoute implements Route {
        private final int sender;
        private final int receiver;

        FaultyRoute(int sender, int receiver) {
            this.sender = sender;
            this.receiver = receiver;
        }

        @Override
        public void sendPiece(int handler, ByteBuffer request, MemorySegment rest, Completion completion) {
            Runnable arrive = () -> Route.super.sendPiece(handler, request, rest, completion);
            switch (fates.of(sender, rest != null)) {
                case ARRIVES -> arrive.run();
                case ARRIVES_LATE -> late.put(completion, arrive);
                case FAILS_LATE ->
                    late.put(
                            completion,
                            () -> completion.failed(
                                    new RankUnavailableException(receiver, Outcome.UNKNOWN, "did not answer")));
                case KILLS_SENDER -> {
                    lost.add(sender);
                    throw new RankUnavailableException(sender, Outcome.NOT_APPLIED, "was killed");
                }
            }
        }

        @Override
        public void post(int handler, ByteBuffer request, Completion completion) {
            if (!lost.contains(sender)) {
                completion.succeeded(call(handler, request));
            }
        }

        @Override
        public ByteBuffer call(int handler, ByteBuffer request) {
            return new Inboxes(heapOf(receiver)).serve(request.order(ByteOrder.LITTLE_ENDIAN));
        }

        @Override
        public ByteBuffer await(Reply reply) {
            if (!reply.isDone()) {
                late.remove(reply).run();
            }
            return reply.get();
        }

        @Override
        public void awaitEvent(int event, int ticket, long nanos) {
            heapOf(receiver).events().sleep(event, ticket, nanos);
        }

        @Override
        public RouteKind kind() {
            return RouteKind.AERON;
        }

        @Override
        public Heap heap() {
            return null;
        }

        @Override
        public void drain() {}
    }
}
