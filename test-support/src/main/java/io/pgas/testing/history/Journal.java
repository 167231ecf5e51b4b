package io.pgas.testing.history;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.pgas.RankUnavailableException;
import io.pgas.RankUnavailableException.Outcome;
import io.pgas.RouteKind;
import io.pgas.testing.model.Call;
import io.pgas.testing.model.Verb;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * One caller's operations, in a mapped file that outlives a kill. Its first word counts the starts and ends that are written,
 * so it is odd during a call.
 */
public final class Journal implements AutoCloseable {
    public static final long CAPACITY = 200_000;

    /** The end of a call that is said to have had no effect. It is left out of the history, so that any effect is a violation. */
    private static final long REFUSED = Long.MIN_VALUE;

    private enum Field {
        VERB,
        KEY,
        VALUE,
        EXPECTED,
        START,
        END,
        RESULT
    }

    private static final int FIELDS = Field.values().length;
    private static final List<Verb> VERBS = List.of(Verb.values());
    private static final VarHandle WORD = JAVA_LONG.varHandle();

    private final Arena arena = Arena.ofConfined();
    private final MemorySegment words;

    public Journal(Path file) {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            words = channel.map(FileChannel.MapMode.READ_WRITE, 0, (1 + CAPACITY * FIELDS) * Long.BYTES, arena);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Makes a call and records it, unless the journal is full. A {@link RankUnavailableException} is recorded and thrown on. */
    public void record(Call call, ToLongFunction<Call> structure) {
        long entry = completed();
        if (entry == CAPACITY) {
            return;
        }
        set(entry, Field.VERB, VERBS.indexOf(call.verb()));
        set(entry, Field.KEY, call.key());
        set(entry, Field.VALUE, call.value());
        set(entry, Field.EXPECTED, call.expected());
        set(entry, Field.START, System.nanoTime());
        WORD.setRelease(words, 0L, 2 * entry + 1);
        try {
            long result = structure.applyAsLong(call);
            end(entry, System.nanoTime(), result);
        } catch (RankUnavailableException unavailable) {
            end(entry, unavailable.outcome() == Outcome.UNKNOWN ? Operation.NEVER : REFUSED, 0);
            throw unavailable;
        }
    }

    public long completed() {
        return events() / 2;
    }

    public boolean isInCall() {
        return events() % 2 == 1;
    }

    /** Reads the operations so far. One that is under way has not returned. */
    public List<Operation> operations(RouteKind route) {
        long events = events();
        long completed = events / 2;
        return LongStream.range(0, (events + 1) / 2)
                .mapToObj(entry -> new Operation(
                        route,
                        new Call(
                                VERBS.get((int) get(entry, Field.VERB)),
                                (int) get(entry, Field.KEY),
                                get(entry, Field.VALUE),
                                get(entry, Field.EXPECTED)),
                        get(entry, Field.START),
                        entry < completed ? get(entry, Field.END) : Operation.NEVER,
                        get(entry, Field.RESULT)))
                .filter(operation -> operation.end() != REFUSED)
                .toList();
    }

    @Override
    public void close() {
        arena.close();
    }

    private void end(long entry, long time, long result) {
        set(entry, Field.END, time);
        set(entry, Field.RESULT, result);
        WORD.setRelease(words, 0L, 2 * entry + 2);
    }

    private long events() {
        return (long) WORD.getAcquire(words, 0L);
    }

    private long get(long entry, Field field) {
        return words.getAtIndex(JAVA_LONG, index(entry, field));
    }

    private void set(long entry, Field field, long value) {
        words.setAtIndex(JAVA_LONG, index(entry, field), value);
    }

    @SuppressWarnings("EnumOrdinal") // The writer and the reader are one build.
    private static long index(long entry, Field field) {
        return 1 + entry * FIELDS + field.ordinal();
    }
}
