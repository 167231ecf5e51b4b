package io.pgas.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.testing.Layout;
import io.pgas.testing.Ranks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("processes")
class KmerCountTest {
    @TempDir
    Path directory;

    private final Random random = new Random(5);
    private final List<String> sequences = new ArrayList<>();

    @ParameterizedTest(name = "{0} ranks over {1}, k = {2}")
    @CsvSource({"1, shm, 1", "2, shm, 33", "4, shm, 7", "1, aeron, 5", "2, aeron, 7", "4, aeron, 21"})
    void agreesWithASequentialCount(int ranks, String transport, int length) throws IOException {
        Path fasta = Files.writeString(directory.resolve("wrapped.fa"), "\uFEFF;note\r\n" + fasta("\r\n\r\n"));
        Path fastq = directory.resolve("reads.fq.gz");
        try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(fastq))) {
            gzip.write(fastq().getBytes(UTF_8));
        }
        Path unended =
                Files.writeString(directory.resolve("no end.fa"), fasta("\n").strip());
        List<String> output = Ranks.run(
                ranks,
                transport.equals("shm") ? Layout.SHM : Layout.AERON,
                KmerCount.class,
                "-k",
                Integer.toString(length),
                fasta.toString(),
                fastq.toString(),
                unended.toString());
        assertEquals(countSequentially(length), output);
    }

    @ParameterizedTest
    @CsvSource({"header, Unexpected data", "cut, cut short", "checksum, CRC32"})
    void aDamagedLaterGzipMemberIsAnError(String damage, String cause) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (OutputStream gzip = new GZIPOutputStream(bytes)) {
            gzip.write(">a\nACGTACGT\n".getBytes(UTF_8));
        }
        byte[] second = bytes.toByteArray();
        switch (damage) {
            case "header" -> second[0] = 0;
            case "cut" -> second = Arrays.copyOf(second, 5);
            default -> second[second.length - 8]++;
        }
        bytes.write(second);
        Path file = Files.write(directory.resolve("two.fa.gz"), bytes.toByteArray());
        try (Ranks ranks = new Ranks(1, Layout.SHM)) {
            ranks.program(KmerCount.class, "-k", "3", file.toString()).startAll();
            String errors = ranks.rank(0).awaitFailure();
            assertTrue(errors.contains("two.fa.gz: ") && errors.contains(cause), errors);
            assertEquals(List.of(), ranks.output());
        }
    }

    @Test
    void filesThatCannotBeReadAreNamedWithTheLineAndNothingIsCounted() throws IOException {
        Path cut = Files.writeString(directory.resolve("cut.fq"), "@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII");
        try (Ranks ranks = new Ranks(2, Layout.SHM)) {
            ranks.program(KmerCount.class, "-k", "3", cut.toString()).startAll();
            String errors = ranks.rank(0).awaitFailure();
            assertTrue(errors.contains("cut.fq: line 8: the file ends inside a FASTQ record"), errors);
            assertEquals(List.of(), ranks.output());
        }
    }

    private String fasta(String lineEnd) {
        var text = new StringBuilder();
        for (int length : new int[] {30_000, 0, 3, 500}) {
            text.append(">ACGT record").append(lineEnd);
            text.append(sequence(length).replaceAll(".{60}", "$0" + lineEnd)).append(lineEnd);
        }
        return text.toString();
    }

    /** Qualities begin like headers, and are valid bases too. */
    private String fastq() {
        var text = new StringBuilder();
        for (int read = 0; read < 200; read++) {
            String qualities = (read % 2 == 0 ? "@" : ">") + "A".repeat(read);
            text.append("@read\n%s\n+\n%s\n"
                    .formatted(sequence(read + 1), qualities)
                    .replaceAll(".{150}", "$0\n"));
        }
        return text.toString();
    }

    private String sequence(int length) {
        var letters = new StringBuilder();
        random.ints(length, 0, 400)
                .forEach(pick -> letters.append(pick < 2 ? "Nr".charAt(pick) : "AAaCcGgT".charAt(pick % 8)));
        sequences.add(letters.toString().toUpperCase(Locale.ROOT));
        return letters.toString();
    }

    private List<String> countSequentially(int length) {
        Map<String, Long> counts = new TreeMap<>();
        for (String sequence : sequences) {
            for (int start = 0; start + length <= sequence.length(); start++) {
                counts.merge(sequence.substring(start, start + length), 1L, Long::sum);
            }
        }
        counts.keySet().removeIf(kmer -> kmer.contains("N") || kmer.contains("R"));
        List<String> lines = new ArrayList<>();
        lines.add("total " + counts.values().stream().mapToLong(Long::longValue).sum());
        lines.add("distinct " + counts.size());
        counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(10)
                .forEach(entry -> lines.add(entry.getKey() + " " + entry.getValue()));
        return lines;
    }
}
