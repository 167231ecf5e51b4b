package io.pgas.fuzz;

import io.pgas.testing.Jazzer;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The fuzz targets, and how to run Jazzer on each. */
enum Fuzzer {
    FRAMES(FrameTarget.class, FrameTarget::fuzzerTestOneInput, FrameSeeds::all, 4096),
    RECORDS(RecordTarget.class, RecordTarget::fuzzerTestOneInput, RecordTarget::seeds, 1024),
    HEADERS(HeaderTarget.class, HeaderTarget::fuzzerTestOneInput, HeaderTarget::seeds, 512),
    BROKEN_RECORDS(BrokenRecordTarget.class, BrokenRecordTarget::fuzzerTestOneInput, RecordTarget::seeds, 1024);

    private final Class<?> target;

    @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
    private final Consumer<byte[]> entry;

    @SuppressWarnings("ImmutableEnumChecker") // Likewise.
    private final Supplier<List<byte[]>> seeds;

    private final int longestInput;

    Fuzzer(Class<?> target, Consumer<byte[]> entry, Supplier<List<byte[]>> seeds, int longestInput) {
        this.target = target;
        this.entry = entry;
        this.seeds = seeds;
        this.longestInput = longestInput;
    }

    List<byte[]> seeds() {
        return seeds.get();
    }

    void feed(byte[] input) {
        entry.accept(input);
    }

    Jazzer jazzer() {
        return new Jazzer(name().toLowerCase(Locale.ROOT), target, seeds(), longestInput);
    }
}
