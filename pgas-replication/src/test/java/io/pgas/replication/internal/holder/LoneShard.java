package io.pgas.replication.internal.holder;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.RouteKind;
import io.pgas.internal.heap.Heap;
import io.pgas.internal.memory.Zone;
import io.pgas.internal.route.Cluster;
import io.pgas.internal.route.Completion;
import io.pgas.internal.route.Reply;
import io.pgas.internal.route.Route;
import io.pgas.internal.runtime.Handlers;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.replication.internal.copy.ArrayStorage;
import io.pgas.replication.internal.copy.Copy;
import io.pgas.replication.internal.copy.Entries;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.copy.Storage;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** One replicated shard with no other copies, whose operations run on the caller's thread and commit at once. */
final class LoneShard implements Route {
    int longestEntry;

    /** Whether it refuses, as a full holder does, to grow and to take an entry that is longer than the log's steady part. */
    boolean isFull;

    volatile boolean wasReadByAnotherThread;

    /** The thread of the latest operation, since JUnit may make a test on one thread and run it on another. */
    private volatile Thread owner = Thread.currentThread();

    final Copy copy;
    private final Overlay overlay;
    private final ShardHeap heap;

    LoneShard() {
        copy = new Copy(new Watched(new ArrayStorage()), CopiesFile.LAYOUT);
        copy.found(1, ShardHeap.firstPoolPage());
        overlay = copy.newOverlay(this::admit);
        heap = new ShardHeap(0, new UUID(1, 1), overlay, Handlers::new);
    }

    /** Returns a client's view of a service that has only this shard. */
    Cluster cluster() {
        InvocationHandler calls = (proxy, method, arguments) -> switch (method.getName()) {
            case "rank" -> -1;
            case "size" -> 1;
            case "route" -> this;
            case "callbacks" -> (Executor) Runnable::run;
            default -> InvocationHandler.invokeDefault(proxy, method, arguments);
        };
        return (Cluster)
                Proxy.newProxyInstance(LoneShard.class.getClassLoader(), new Class<?>[] {Cluster.class}, calls);
    }

    Heap ownHeap() {
        return heap;
    }

    /** Runs a step of upkeep if one is due, and tells whether it was. */
    boolean keepUp() {
        return heap.needsUpkeep()
                && commit(() -> {
                    heap.upkeep();
                    return true;
                });
    }

    boolean maintain() {
        return commit(heap::maintain);
    }

    @Override
    public ByteBuffer call(int handler, ByteBuffer request) {
        return commit(() -> heap.handler(handler).serve(request));
    }

    @Override
    public void post(int handler, ByteBuffer request, Completion completion) {
        completion.onSending();
        completion.succeeded(call(handler, request));
    }

    @Override
    public ByteBuffer await(Reply reply) {
        return reply.get();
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

    @Override
    public void awaitEvent(int event, int ticket, long nanos) {}

    private void admit(long bytes) {
        if (isFull) {
            throw new OutOfGlobalMemoryException("no room for " + bytes + " bytes");
        }
    }

    private <T> T commit(Supplier<T> operation) {
        owner = Thread.currentThread();
        long index = copy.log().last() + 1;
        overlay.begin(index);
        T result = operation.get();
        MessageBuilder entry = new MessageBuilder();
        Entries.endNote(Entries.begin(entry, 0));
        overlay.writeChanges(entry);
        longestEntry = Math.max(longestEntry, entry.length());
        if (entry.length() > copy.log().steadyBytes()) {
            admit(entry.length());
        }
        copy.appendOwn(entry.build());
        overlay.keep();
        copy.applyTo(index);
        copy.dropBefore(index);
        overlay.onApplied(index);
        return result;
    }

    private final class Watched implements Storage {
        private final Storage storage;

        Watched(Storage storage) {
            this.storage = storage;
        }

        @Override
        public long getLong(long address) {
            onRead();
            return storage.getLong(address);
        }

        @Override
        public void read(long address, byte[] into, int offset, int length) {
            onRead();
            storage.read(address, into, offset, length);
        }

        @Override
        public void putLong(long address, long value) {
            storage.putLong(address, value);
        }

        @Override
        public void write(long address, byte[] from, int offset, int length) {
            storage.write(address, from, offset, length);
        }

        @Override
        public void reserve(long address, long length) {
            storage.reserve(address, length);
        }

        @Override
        public void release(long address, long length) {
            storage.release(address, length);
        }

        @Override
        public Zone nextReserved(long address, int mostBytes) {
            return storage.nextReserved(address, mostBytes);
        }

        private void onRead() {
            if (!Thread.currentThread().equals(owner)) {
                wasReadByAnotherThread = true;
            }
        }
    }
}
