package io.pgas.fuzz;

import io.pgas.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

    /** Starts Jazzer, which grows {@code directory}/corpus from the seeds and writes what it finds beside it. */
    Child start(Path directory, String... limits) throws IOException {
        Path corpus = Files.createDirectories(directory.resolve("corpus"));
        int number = 0;
        for (byte[] seed : seeds()) {
            Files.write(corpus.resolve("seed-" + number++), seed);
        }
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-XX:+EnableDynamicAgentLoading",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx256m",
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                "com.code_intelligence.jazzer.Jazzer",
                "--target_class=" + target.getName(),
                "--instrumentation_includes=io.pgas.internal.**:" + target.getName(),
                "--custom_hook_includes=io.pgas.**",
                "-max_len=" + longestInput,
                "-use_value_profile=1",
                "-timeout=60",
                "-print_final_stats=1"));
        command.addAll(List.of(limits));
        command.add(corpus.toString());
        return Child.start(name(), Child.builder(command).directory(directory.toFile()));
    }
}
