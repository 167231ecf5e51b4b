package io.pgas.replication.internal.consensus;

import io.pgas.internal.ordered.Replication;
import io.pgas.internal.ordered.ShardMessages;
import io.pgas.internal.route.Completion;
import io.pgas.internal.wire.MessageBuilder;
import io.pgas.internal.wire.Wire;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Calls from one voter to another, for threads that may wait.
 *
 * <pre>
 * request:  CONSENSUS (u8), its {@link Kind} (u8), a body
 * reply:    1 and a body; or 0 and why there is none (text)
 * </pre>
 */
final class VoterLink {
    enum Kind {
        /** Nothing; answered by a {@link Founding.Report}. */
        REPORT,
        /** {@link Commands} for the leader; answered by the {@link Agreement} after them. */
        PROPOSE,
        /** A version (i64); answered by the leader's rank or -1 (i32), and the agreement if it is later. */
        LATEST,
        // Ratis's own.
        REQUEST_VOTE,
        APPEND_ENTRIES,
        INSTALL_SNAPSHOT,
        START_ELECTION
    }

    private static final long TIMEOUT_MILLIS = 1000;

    /** A call that was given up stays with the network, so a rank that is silent gets no more than these. */
    private static final int MOST_UNANSWERED = 8;

    private final Replication.Context context;
    private final Map<Integer, AtomicInteger> unanswered = new ConcurrentHashMap<>();
    private final Set<Runnable> cancellations = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    VoterLink(Replication.Context context) {
        this.context = context;
    }

    ByteBuffer call(int rank, Kind kind, ByteBuffer body) throws IOException {
        return await(start(rank, kind, body));
    }

    /** Waits for something that the network's thread does. */
    <T> T await(CompletableFuture<T> result) throws IOException {
        CompletableFuture<T> cancellable = result.copy();
        Runnable cancellation = () -> cancellable.cancel(false);
        cancellations.add(cancellation);
        try {
            if (closed) {
                throw new IOException("this rank is closing");
            }
            return cancellable.get(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | CancellationException failure) {
            throw new IOException("no answer", failure);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } finally {
            cancellations.remove(cancellation);
        }
    }

    /** Ends every wait, since the network has stopped. */
    void close() {
        closed = true;
        cancellations.forEach(Runnable::run);
    }

    @SuppressWarnings("EnumOrdinal")
    CompletableFuture<ByteBuffer> start(int rank, Kind kind, ByteBuffer body) {
        AtomicInteger open = unanswered.computeIfAbsent(rank, _ -> new AtomicInteger());
        if (open.get() >= MOST_UNANSWERED) {
            return CompletableFuture.failedFuture(new IOException("rank " + rank + " is silent"));
        }
        open.incrementAndGet();
        ByteBuffer request = new MessageBuilder()
                .putByte(ShardMessages.CONSENSUS)
                .putByte(kind.ordinal())
                .put(body)
                .build();
        CompletableFuture<ByteBuffer> answer = new CompletableFuture<>();
        context.network()
                .execute(() -> context.messenger().send(rank, request, new Completion() {
                    @Override
                    public void succeeded(ByteBuffer reply) {
                        if (Wire.getByte(reply) == 0) {
                            throw new IllegalStateException(Wire.getText(reply));
                        }
                        answer.complete(
                                Wire.allocate(reply.remaining()).put(reply).flip());
                        open.decrementAndGet();
                    }

                    @Override
                    public void failed(RuntimeException failure) {
                        answer.completeExceptionally(failure);
                        open.decrementAndGet();
                    }
                }));
        return answer;
    }

    static ByteBuffer answer(ByteBuffer body) {
        return ShardMessages.answer((byte) 1, body);
    }

    static ByteBuffer refusal(Throwable cause) {
        ByteBuffer reply = Wire.allocate(1 + Short.BYTES + Wire.MAX_TEXT_BYTES).put((byte) 0);
        Wire.putText(reply, cause.toString());
        return reply.flip();
    }
}
