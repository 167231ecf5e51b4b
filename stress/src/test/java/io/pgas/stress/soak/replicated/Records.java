package io.pgas.stress.soak.replicated;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One kind of a client's journals, whose records are four longs. Each is appended by one write, so a kill leaves it whole or absent. */
enum Records {
    LOCKS,
    EXPIRY,
    TOPIC;

    private static final int RECORD_BYTES = 4 * Long.BYTES;

    /** Appends to the journal of this kind whose path starts with {@code prefix}. */
    void append(String prefix, long first, long second, long third, long fourth) {
        ByteBuffer bytes = ByteBuffer.allocate(RECORD_BYTES);
        bytes.putLong(first).putLong(second).putLong(third).putLong(fourth);
        try {
            Files.write(Path.of(prefix + "." + name()), bytes.array(), CREATE, APPEND);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Reads the journals of this kind among those, which may still be growing. */
    <R> List<R> read(List<Path> journals, Function<ByteBuffer, R> reader) {
        List<R> records = new ArrayList<>();
        try {
            for (Path journal : journals) {
                if (journal.toString().endsWith("." + name())) {
                    ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(journal));
                    while (in.remaining() >= RECORD_BYTES) {
                        records.add(reader.apply(in));
                    }
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return records;
    }
}
