package io.pgas.replication.internal.protocol;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.memory.Zone;
import io.pgas.internal.ordered.ShardCaller;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.ArrayStorage;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.copy.Overlay;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Three holders and a caller in simulated time, with limits on memory and bandwidth, and no other faults. Rank 0 leads at first. */
final class Trio {
    static final int SHARDS = 3;

    /** Each operation takes a number of bytes. This one reserves them. */
    static final int RESERVE = 1;

    /** Overwrites the first so many of the bytes that have been reserved. */
    static final int WRITE = 2;

    /** Changes nothing, and has an answer of that length. */
    static final int READ = 3;

    private static final long MILLISECOND = 1_000_000;
    private static final long DATA = Layout.IMAGE + PAGE_BYTES;
    private static final Layout LAYOUT = new Layout(1 << 30, 1 << 30, 128 << 10);

    private record Message(int bytes, Runnable delivery) {}

    final ShardConfig[] configs = new ShardConfig[SHARDS];
    final List<Node> nodes;
    final ShardCaller caller;
    Consumer<Overlay> maintenance = _ -> {};
    BooleanSupplier hasMoreMaintenance = () -> false;

    /** Whether the next step of upkeep is due. It makes the one condition true, which is that something has been reserved. */
    boolean needsUpkeep;

    /** How many bytes each holder can receive in a millisecond. */
    int bandwidth = Integer.MAX_VALUE;

    /** How often a primary has run a caller's operation. */
    int operationsRun;

    private final Queue<Runnable> replies = new ArrayDeque<>();
    private final Queue<Runnable> delayed = new ArrayDeque<>();
    private int delayedRank = -1;
    private long now = MILLISECOND;
    private long pausedNanos;

    Trio() {
        Arrays.fill(
                configs,
                new ShardConfig(
                        1,
                        IntStream.range(0, 3)
                                .mapToObj(rank -> new Member(rank, 2))
                                .toList()));
        nodes = IntStream.range(0, 3).mapToObj(Node::new).toList();
        caller = new ShardCaller(SHARDS, () -> 3, this::sendFromCaller, () -> now - pausedNanos, 30_000 * MILLISECOND);
        run(2000);
    }

    /** Gives the length of the answer. */
    CompletableFuture<Integer> call(int shard, int operation, int bytes) {
        CompletableFuture<Integer> result = new CompletableFuture<>();
        caller.submit(shard, operation, Wire.ofLong(bytes), completing(result));
        return result;
    }

    /** Subscribes to the condition. */
    CompletableFuture<Integer> watch(int shard) {
        CompletableFuture<Integer> result = new CompletableFuture<>();
        caller.watch(shard, Wire.allocate(1), true, completing(result));
        return result;
    }

    private static Completion completing(CompletableFuture<Integer> result) {
        return new Completion() {
            @Override
            public void succeeded(ByteBuffer reply) {
                result.complete(reply.remaining());
            }

            @Override
            public void failed(RuntimeException failure) {
                result.completeExceptionally(failure);
            }
        };
    }

    void run(int millis) {
        for (long end = now + millis * MILLISECOND; now < end; now += MILLISECOND) {
            nodes.forEach(Node::step);
            while (!replies.isEmpty()) {
                replies.remove().run();
            }
            if (now % ShardCaller.TICK_NANOS == 0) {
                caller.onTimer();
            }
        }
    }

    /** Lets time pass that the caller's clock does not count, as when its process is stopped. */
    void pauseCaller(int millis) {
        run(millis);
        pausedNanos += millis * MILLISECOND;
    }

    /** Moves the lead of shard N to rank N. */
    void spread() {
        nodes.forEach(node -> node.spreads = true);
        run(3000);
    }

    /** Moves every lead back to rank 0. */
    void gather() {
        nodes.forEach(node -> node.spreads = false);
        run(3000);
    }

    /** Keeps what the caller sends to a rank in the network, until {@link #endDelay}. */
    void delayRequestsTo(int rank) {
        delayedRank = rank;
    }

    void endDelay() {
        delayedRank = -1;
        while (!delayed.isEmpty()) {
            delayed.remove().run();
        }
    }

    private void sendFromCaller(int rank, ByteBuffer request, Completion completion) {
        if (rank == delayedRank) {
            delayed.add(() -> send(rank, request, completion));
        } else {
            send(rank, request, completion);
        }
    }

    private void send(int rank, ByteBuffer request, Completion completion) {
        Node node = nodes.get(rank);
        node.longestRequest = Math.max(node.longestRequest, request.remaining());
        node.inbox.add(new Message(
                request.remaining(),
                () -> node.holder.serve(request, reply -> {
                    node.repliedBytes += reply.remaining();
                    replies.add(() -> completion.succeeded(reply));
                })));
    }

    final class Node implements Environment {
        /** The most bytes for all its copies. */
        long limit = Integer.MAX_VALUE;

        /** Whether it fails to notice that it is short of room. */
        boolean overstatesRoom;

        /** How many of its next sends find the Java heap full. */
        int failingSends;

        boolean isDown;
        int longestRequest;
        long repliedBytes;
        final List<Copy> copies = new ArrayList<>();

        private final List<ArrayStorage> files = new ArrayList<>();
        private final Queue<Message> inbox = new ArrayDeque<>();
        private final Holder holder;
        private long credit;
        private boolean spreads;

        Node(int rank) {
            for (int shard = 0; shard < SHARDS; shard++) {
                ArrayStorage file = new ArrayStorage();
                files.add(file);
                file.beforeChange = () -> file.mostPages = file.pageCount() + (int) ((limit - used()) / PAGE_BYTES);
                copies.add(new Copy(file, LAYOUT));
                copies.getLast().found(2, new Zone(0, 0));
            }
            holder = new Holder(rank, SHARDS, this);
        }

        long used() {
            return files.stream().mapToLong(ArrayStorage::pageCount).sum() * PAGE_BYTES;
        }

        private void step() {
            if (isDown) {
                return;
            }
            credit = inbox.isEmpty() ? 0 : credit + bandwidth;
            while (!inbox.isEmpty() && inbox.element().bytes <= credit) {
                credit -= inbox.element().bytes;
                inbox.remove().delivery.run();
            }
            holder.flush();
            if (now % Timing.TICK == 0) {
                holder.onTimer();
            }
        }

        @Override
        public long now() {
            return now;
        }

        @Override
        public long newIdentity() {
            return now;
        }

        @Override
        public Copy findCopy(int shard) {
            return copies.get(shard);
        }

        @Override
        public Copy createCopy(int shard) {
            throw new AssertionError();
        }

        @Override
        public void removeCopy(int shard) {
            throw new AssertionError();
        }

        @Override
        public long room() {
            return overstatesRoom ? Integer.MAX_VALUE : limit - used() - (512 << 10);
        }

        @Override
        public ShardMachine newMachine(int shard, Overlay overlay) {
            return new ShardMachine() {
                @Override
                public Handler handler(int id) {
                    return new Handler() {
                        @Override
                        public ByteBuffer serve(ByteBuffer request) {
                            operationsRun++;
                            return Trio.serve(overlay, id, (int) request.getLong());
                        }

                        @Override
                        public long nanosUntilTrue(ByteBuffer request) {
                            return overlay.reservedBytes() > 0 ? 0 : Long.MAX_VALUE;
                        }
                    };
                }

                @Override
                public boolean needsUpkeep() {
                    return needsUpkeep;
                }

                @Override
                public void upkeep() {
                    needsUpkeep = false;
                    Trio.serve(overlay, RESERVE, PAGE_BYTES);
                }

                @Override
                public boolean maintain() {
                    maintenance.accept(overlay);
                    return hasMoreMaintenance.getAsBoolean();
                }
            };
        }

        @Override
        public void warn(String message, Throwable cause) {}

        @Override
        public void send(int rank, ByteBuffer request, Completion completion) {
            if (failingSends > 0) {
                failingSends--;
                throw new OutOfMemoryError("planted");
            }
            Trio.this.send(rank, request, completion);
        }

        @Override
        public ShardConfig config(int shard) {
            return configs[shard];
        }

        @Override
        public List<Integer> candidates(int shard) {
            return IntStream.range(0, 3)
                    .mapToObj(place -> (place + (spreads ? shard : 0)) % 3)
                    .toList();
        }

        @Override
        public void propose(int shard, ShardConfig next) {
            if (next.epoch() == configs[shard].epoch() + 1) {
                configs[shard] = next;
            }
        }
    }

    static ByteBuffer serve(Overlay overlay, int operation, int bytes) {
        if (operation == RESERVE) {
            overlay.reserve(DATA + overlay.reservedBytes(), bytes);
        } else if (operation == WRITE) {
            byte[] next = new byte[bytes];
            Arrays.fill(next, (byte) (overlay.getLong(DATA) + 1));
            overlay.write(DATA, next, 0, bytes);
        }
        return Wire.allocate(operation == READ ? bytes : 0);
    }
}
