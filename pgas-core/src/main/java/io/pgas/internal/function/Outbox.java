package io.pgas.internal.function;

import io.pgas.PgasException;
import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.Span;
import io.pgas.internal.route.PartialWork;
import io.pgas.internal.route.Pending;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages on their way to one rank, and the calls that it has yet to answer. Adding a message never waits for that rank.
 *
 * <p>Only one write is in flight at a time, and the first failure is final. So the receiver never reads past a gap, and messages that
 * come meanwhile share the next write.
 */
final class Outbox {
    /** Fits one piece of a transfer. */
    private static final int LONGEST_CHUNK = 60 << 10;

    private final Rings rings;
    private final Unflushed unflushed;
    private final Executor callbacks;
    private final int receiver;
    private final int chunkBytes;

    // The lock guards all the rest.
    private final ReentrantLock lock = new ReentrantLock();
    private final BitSet defined = new BitSet();
    private final Map<Long, Answer<?>> unanswered = new HashMap<>();

    /** Each is filled up to its position. */
    private final Deque<ByteBuffer> chunks = new ArrayDeque<>();

    private @Nullable ByteBuffer spare;
    private int writtenOfFirst;
    private long written;
    private long backlog;
    private long posted;
    private boolean isMarked;
    private @Nullable CompletableFuture<?> inFlight;
    private volatile @Nullable RuntimeException failure;

    Outbox(Rings rings, Unflushed unflushed, Executor callbacks, int receiver) {
        this.rings = rings;
        this.unflushed = unflushed;
        this.callbacks = callbacks;
        this.receiver = receiver;
        this.chunkBytes = Math.min(LONGEST_CHUNK, rings.quarterBytes());
    }

    /**
     * Adds a call, and tells whether its caller should now {@link #awaitRoom}. One that somebody may wait for leaves at once, unless it
     * is part of a pipeline.
     *
     * @param answer null if no result is wanted
     */
    boolean call(Callee callee, byte[] argument, @Nullable Answer<?> answer) {
        lock.lock();
        try {
            throwIfFailed();
            if (!defined.get(callee.number())) {
                append(Message.defining(callee));
                defined.set(callee.number());
            }
            if (answer == null) {
                append(new Message(Message.SEND, callee.number(), Message.NO_TICKET, argument));
            } else {
                long ticket = posted + 1;
                unanswered.put(ticket, answer);
                append(new Message(Message.CALL, callee.number(), ticket, argument));
            }
            afterAppending(answer != null && unanswered.size() == 1);
            return isFull();
        } finally {
            lock.unlock();
        }
    }

    /** Adds an answer, or drops it if nobody can receive it. */
    void reply(Message message) {
        lock.lock();
        try {
            if (failure == null) {
                append(message);
                afterAppending(false);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Returns the call that has a ticket, unless it has failed already. */
    @Nullable
    Answer<?> takeAnswer(long ticket) {
        lock.lock();
        try {
            return unanswered.remove(ticket);
        } finally {
            lock.unlock();
        }
    }

    /** Writes what the receiver has room for, and returns how many bytes are left. */
    long flush() {
        lock.lock();
        try {
            writeChunks();
            if (isMarked && backlog == 0 && inFlight == null) {
                isMarked = false;
                unflushed.remove(receiver);
            }
            return backlog;
        } finally {
            lock.unlock();
        }
    }

    /** Waits until the backlog is short. A failure empties it. */
    void awaitRoom() {
        while (true) {
            CompletableFuture<?> write;
            long position;
            lock.lock();
            try {
                writeChunks();
                if (!isFull()) {
                    return;
                }
                write = inFlight;
                position = written;
            } finally {
                lock.unlock();
            }
            if (write == null) {
                rings.awaitRoom(receiver, position);
            } else {
                joinQuietly(write);
            }
        }
    }

    /** Fails this if anything depends on the receiver, and that has gone. */
    void checkReceiver() {
        lock.lock();
        try {
            if (backlog > 0 || !unanswered.isEmpty()) {
                rings.checkAlive(receiver);
            }
        } catch (RuntimeException gone) {
            fail(gone, true);
        } finally {
            lock.unlock();
        }
    }

    /** Returns how many messages have been added. */
    long posted() {
        lock.lock();
        try {
            return posted;
        } finally {
            lock.unlock();
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Throws a new exception each time, since one cannot be suppressed in itself. */
    void throwIfFailed() {
        RuntimeException cause = failure;
        if (cause != null) {
            throw switch (cause) {
                case RankUnavailableException lost -> {
                    var refusal =
                            new RankUnavailableException(lost.rank(), Outcome.NOT_APPLIED, "is lost or has stopped");
                    refusal.initCause(lost);
                    yield refusal;
                }
                case IllegalStateException closed -> new IllegalStateException(closed.getMessage(), closed);
                default -> new PgasException(String.valueOf(cause.getMessage()), cause);
            };
        }
    }

    /** Takes a write of something on which the receiver depends. */
    void failIfFails(CompletableFuture<?> write) {
        var _ = write.whenComplete((_, thrown) -> {
            if (thrown instanceof RuntimeException cause) {
                fail(cause, true);
            }
        });
    }

    /** Drops the backlog, and fails every call, the later ones too. The receiver may be told, so that it does not wait for answers. */
    void fail(RuntimeException cause, boolean tellReceiver) {
        lock.lock();
        try {
            if (failure != null) {
                return;
            }
            failure = cause;
            chunks.clear();
            backlog = 0;
            inFlight = null;
            failAnswers(
                    _ -> true,
                    cause instanceof RankUnavailableException lost
                            ? PartialWork.failure(lost, "is lost or has stopped, with a call unanswered")
                            : cause);
            if (tellReceiver) {
                var _ = rings.announce(receiver, Rings.STOPPED, true);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Fails some of the unanswered calls, on threads that their dependent actions may block. */
    void failAnswers(Predicate<Answer<?>> which, RuntimeException cause) {
        lock.lock();
        try {
            unanswered.values().stream()
                    .filter(which)
                    .forEach(answer -> callbacks.execute(() -> answer.completeExceptionally(cause)));
            unanswered.values().removeIf(which);
        } finally {
            lock.unlock();
        }
    }

    private boolean isFull() {
        return backlog > 2L * chunkBytes;
    }

    private void append(Message message) {
        try {
            message.writeHeader(chunkWithRoom(Message.LONG_HEADER_BYTES));
            byte[] payload = message.payload();
            for (int done = 0; done < payload.length; ) {
                ByteBuffer chunk = chunkWithRoom(1);
                int length = Math.min(chunk.remaining(), payload.length - done);
                chunk.put(payload, done, length);
                done += length;
            }
        } catch (OutOfMemoryError halfWritten) {
            chunks.clear();
            fail(
                    new IllegalStateException(
                            "the calls to rank " + receiver + " have filled the Java heap", halfWritten),
                    true);
            throw halfWritten;
        }
        backlog += message.length();
        posted++;
    }

    private ByteBuffer chunkWithRoom(int bytes) {
        ByteBuffer last = chunks.peekLast();
        if (last == null || last.remaining() < bytes) {
            last = spare == null ? Wire.allocate(chunkBytes) : spare.clear();
            spare = null;
            chunks.addLast(last);
        }
        return last;
    }

    private void afterAppending(boolean isUrgent) {
        if (isUrgent || (chunks.size() > 1 && (inFlight == null || hasEnded(inFlight)))) {
            writeChunks();
        }
        if (!isMarked && (backlog > 0 || inFlight != null)) {
            isMarked = true;
            unflushed.add(receiver);
        }
    }

    private void writeChunks() {
        try {
            while (hasLastWriteEnded() && backlog > 0) {
                ByteBuffer first = chunks.getFirst();
                int length = Math.min(first.position() - writtenOfFirst, rings.room(receiver, written));
                if (length == 0) {
                    return;
                }
                inFlight = rings.write(receiver, written, Span.of(first.array()).slice(writtenOfFirst, length));
                written += length;
                backlog -= length;
                writtenOfFirst += length;
                if (writtenOfFirst == first.position()) {
                    spare = chunks.removeFirst();
                    writtenOfFirst = 0;
                }
            }
        } catch (RuntimeException cause) {
            fail(cause, true);
        }
    }

    private boolean hasLastWriteEnded() {
        if (inFlight != null && hasEnded(inFlight)) {
            if (inFlight.isCompletedExceptionally()) {
                throw (RuntimeException) inFlight.exceptionNow();
            }
            inFlight = null;
        }
        return inFlight == null;
    }

    /** Does not wait for another thread to complete the future of a write whose outcome is known. */
    private static boolean hasEnded(CompletableFuture<?> write) {
        return ((Pending<?>) write).publish() && write.isDone();
    }

    /** Joining drives the network, which waiting on a dependent future would not. */
    private static void joinQuietly(CompletableFuture<?> write) {
        try {
            write.join();
        } catch (RuntimeException failure) {
            // The next write finds it.
        }
    }
}
