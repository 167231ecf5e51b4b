package io.pgas.samples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the sequences out of FASTA or FASTQ text, plain or gzipped. */
final class SequenceFile {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    /** Takes each record's sequence, a line at a time. */
    interface Listener {
        void startRecord();

        void addLetters(String letters);
    }

    private final LineNumberReader lines;
    private final Listener listener;

    private SequenceFile(InputStream text, Listener listener) {
        this.lines = new LineNumberReader(new InputStreamReader(text, UTF_8), BUFFER_BYTES);
        this.listener = listener;
    }

    /** Reads {@code source} to its end, and closes it. */
    static void read(InputStream source, Listener listener) throws IOException {
        try (var buffered = new BufferedInputStream(source, BUFFER_BYTES);
                InputStream text = isGzip(buffered) ? gunzip(buffered) : buffered) {
            new SequenceFile(text, listener).readRecords();
        } catch (EOFException cut) {
            throw new IOException("the file ends inside a gzip member; is it cut short?", cut);
        }
    }

    private static InputStream gunzip(InputStream members) throws IOException {
        return GzipCompressorInputStream.builder()
                .setInputStream(members)
                .setDecompressConcatenated(true)
                .get();
    }

    private static boolean isGzip(BufferedInputStream bytes) throws IOException {
        bytes.mark(2);
        byte[] magic = bytes.readNBytes(2);
        bytes.reset();
        return GzipCompressorInputStream.matches(magic, magic.length);
    }

    private void readRecords() throws IOException {
        boolean inFasta = false;
        for (String line = nextLine(); line != null; line = nextLine()) {
            if (line.startsWith(">")) {
                listener.startRecord();
                inFasta = true;
            } else if (line.startsWith("@")) {
                listener.startRecord();
                readFastqRecord();
                inFasta = false;
            } else if (!line.startsWith(";")) { // FASTA's comment
                if (!inFasta) {
                    throw malformed("expected a FASTA header (>) or a FASTQ header (@), in UTF-8 or ASCII");
                }
                listener.addLetters(line);
            }
        }
    }

    /** Qualities may begin with any character, headers' included, so only their number tells where they end. */
    private void readFastqRecord() throws IOException {
        long missing = 0;
        for (String line = nextFastqLine(); !line.startsWith("+"); line = nextFastqLine()) {
            if (line.startsWith("@")) {
                throw malformed("the FASTQ record before this one has no + line");
            }
            listener.addLetters(line);
            missing += line.length();
        }
        while (missing > 0) {
            missing -= nextFastqLine().length();
        }
        if (missing < 0) {
            throw malformed("a FASTQ record needs exactly as many qualities as letters");
        }
    }

    private String nextFastqLine() throws IOException {
        String line = nextLine();
        if (line == null) {
            throw malformed("the file ends inside a FASTQ record; is it cut short?");
        }
        return line;
    }

    private @Nullable String nextLine() throws IOException {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
            // Files are often concatenated, so the mark may begin any line.
            String content = (line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line).strip();
            if (!content.isEmpty()) {
                return content;
            }
        }
        return null;
    }

    private IOException malformed(String problem) {
        return new IOException("line " + lines.getLineNumber() + ": " + problem);
    }
}
