package io.pgas.collections.internal.backup;

import io.pgas.PgasException;
import io.pgas.collections.Codec;
import io.pgas.collections.internal.chain.Batches;
import io.pgas.collections.internal.codec.Encodings;
import io.pgas.collections.internal.names.Descriptor;
import io.pgas.collections.internal.names.Item;
import io.pgas.collections.internal.names.Kind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.internal.heap.PointerLayout;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;

/**
 * The form in which structures are dumped, version 1. It says nothing of how they are stored. Numbers are big-endian.
 *
 * <pre>
 * stream     header, then for each structure in the order of the names: STRUCTURE, any ITEMS, KEPT or DISCARDED; then END
 * header     "pgasdump" | version:4 | id:8 | check
 * STRUCTURE  1 | kind:1 | first rank:4 | ranks:4 | settings | name | number of codecs:1 | their labels | check
 * ITEMS      2 | rank:4 | count:4 | for each {@link Item}: type:1 | numbers | key | value; then check
 * KEPT       3 | check          DISCARDED  4 | check          END  5 | check
 *
 * check      the CRC-32C of all bytes before it, other checks apart:4
 * numbers    count:1 | that many of 8 bytes. Settings are such numbers, and the first is the descriptor's parameter.
 * the rest   length:4 | bytes
 * </pre>
 *
 * A check covers all earlier records, so one that is missing, repeated or out of place is noticed too. The reader passes a record on only
 * after its check. A later release may add settings, numbers and kinds under this version: a reader refuses those that it does not know.
 */
final class DumpStream {
    private static final long MAGIC = 0x7067617364756d70L; // "pgasdump"
    private static final int VERSION = 1;
    private static final int STRUCTURE = 1;
    private static final int ITEMS = 2;
    private static final int KEPT = 3;
    private static final int DISCARDED = 4;
    private static final int END = 5;
    private static final int MOST_CODECS = 8;
    private static final int MOST_TEXT_BYTES = 1 << 20;
    private static final int BUFFER_BYTES = 64 << 10;

    private DumpStream() {}

    /** Writes a stream. A failure to write is an {@link UncheckedIOException}. */
    static final class Writer implements DumpSink {
        @FunctionalInterface
        private interface Fields {
            void write() throws IOException;
        }

        private final Checksum checksum;
        private final DataOutputStream unchecked;
        private final DataOutputStream out;

        /** Writes the header. The id is random, and tells this dump from every other. */
        Writer(OutputStream target, long id) {
            this(target, id, new CRC32C());
        }

        Writer(OutputStream target, long id, Checksum checksum) {
            this.checksum = checksum;
            this.unchecked = new DataOutputStream(target);
            this.out = new DataOutputStream(
                    new BufferedOutputStream(new CheckedOutputStream(target, checksum), BUFFER_BYTES));
            checked(() -> {
                out.writeLong(MAGIC);
                out.writeInt(VERSION);
                out.writeLong(id);
            });
        }

        @Override
        public void begin(Descriptor structure) {
            checked(() -> {
                out.writeByte(STRUCTURE);
                out.writeByte(structure.kind().code());
                out.writeInt(structure.placement().firstRank());
                out.writeInt(structure.placement().ranks());
                writeNumbers(structure.parameter());
                writeBytes(Codec.STRING.encode(structure.name()));
                out.writeByte(structure.codecLabels().size());
                for (String label : structure.codecLabels()) {
                    byte[] bytes = Codec.STRING.encode(label);
                    if (bytes.length > MOST_TEXT_BYTES) {
                        throw new PgasException(
                                structure + " has a codec whose id is longer than the " + MOST_TEXT_BYTES
                                        + " bytes that a backup can hold; copy it to a structure with a shorter one");
                    }
                    writeBytes(bytes);
                }
            });
        }

        @Override
        public void items(int rank, List<Item> batch) {
            checked(() -> {
                out.writeByte(ITEMS);
                out.writeInt(rank);
                out.writeInt(batch.size());
                for (Item item : batch) {
                    out.writeByte(item.type());
                    writeNumbers(item.numbers());
                    writeBytes(item.key());
                    writeBytes(item.value());
                }
            });
        }

        @Override
        public void end(boolean kept) {
            checked(() -> out.writeByte(kept ? KEPT : DISCARDED));
        }

        /** Ends the stream, all of which has then been given to the target. */
        void finish() {
            checked(() -> out.writeByte(END));
        }

        private void checked(Fields fields) {
            try {
                fields.write();
                out.flush();
                unchecked.writeInt((int) checksum.getValue());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }

        private void writeNumbers(long... numbers) throws IOException {
            out.writeByte(numbers.length);
            for (long number : numbers) {
                out.writeLong(number);
            }
        }

        private void writeBytes(byte[] bytes) throws IOException {
            out.writeInt(bytes.length);
            out.write(bytes);
        }
    }

    /** Reads a stream, holding one record at a time. It refuses any other bytes with a {@link PgasException} that starts with their name. */
    static final class Reader {
        private final Checksum checksum;
        private final DataInputStream unchecked;
        private final DataInputStream in;
        private final String name;
        private final long id;
        private String lastName = "";

        /** Reads the header. */
        Reader(InputStream source, String name) throws IOException {
            this(source, name, new CRC32C());
        }

        /** Takes another checksum, since a fuzzer does not get past the real one. */
        Reader(InputStream source, String name, Checksum checksum) throws IOException {
            this.checksum = checksum;
            this.unchecked = new DataInputStream(new BufferedInputStream(source, BUFFER_BYTES));
            this.in = new DataInputStream(new CheckedInputStream(unchecked, checksum));
            this.name = name;
            byte[] magic = in.readNBytes(Long.BYTES);
            if (magic.length < Long.BYTES || ByteBuffer.wrap(magic).getLong() != MAGIC) {
                throw new PgasException(
                        name + (magic.length == 0 ? " is empty" : " is not a pgas backup, or is damaged at its start")
                                + "; name a file that 'pgas backup' wrote, and unpack it first if it is compressed");
            }
            try {
                int version = in.readInt();
                this.id = in.readLong();
                check();
                requireKnown(version == VERSION, "its version is " + version);
                require(id != 0, "it has no id");
            } catch (EOFException end) {
                throw damaged("it has been cut short");
            }
        }

        long id() {
            return id;
        }

        /** Reads the rest. */
        void readInto(DumpSink sink) throws IOException {
            try {
                for (int tag; (tag = in.readUnsignedByte()) != END; ) {
                    require(tag == STRUCTURE, "a record is out of place");
                    Descriptor structure = readStructure();
                    sink.begin(structure);
                    while ((tag = in.readUnsignedByte()) == ITEMS) {
                        readItems(structure, sink);
                    }
                    require(tag == KEPT || tag == DISCARDED, "a record is out of place");
                    check();
                    sink.end(tag == KEPT);
                }
                check();
                require(in.read() < 0, "it goes on after its end");
            } catch (EOFException end) {
                throw damaged("it has been cut short");
            }
        }

        private Descriptor readStructure() throws IOException {
            int code = in.readUnsignedByte();
            int firstRank = in.readInt();
            int ranks = in.readInt();
            long[] settings = readNumbers();
            List<byte[]> texts = new ArrayList<>(List.of(readBytes(MOST_TEXT_BYTES)));
            int codecs = in.readUnsignedByte();
            require(codecs <= MOST_CODECS, "a count is out of range");
            while (texts.size() <= codecs) {
                texts.add(readBytes(MOST_TEXT_BYTES));
            }
            check();

            Kind kind = Kind.all().stream()
                    .filter(known -> known.code() == code)
                    .findAny()
                    .orElseThrow(() -> unknown("it has a structure of kind " + code));
            requireKnown(
                    settings.length == 1 && kind.contents().isValidParameter(settings[0]),
                    "a " + kind + " has other settings");
            require(
                    firstRank >= 0 && ranks > 0 && ranks <= PointerLayout.MAX_RANKS - firstRank,
                    "a rank is out of range");
            List<String> words = texts.stream().map(this::decode).toList();
            String structure = words.getFirst();
            require(
                    structure.compareTo(lastName) > 0 && structure.length() <= Descriptor.MAX_NAME_LENGTH,
                    "a name is unfit or out of order");
            lastName = structure;
            return Descriptor.of(
                    structure, kind, settings[0], new Placement(firstRank, ranks), words.subList(1, words.size()));
        }

        private void readItems(Descriptor structure, DumpSink sink) throws IOException {
            int rank = in.readInt();
            int count = in.readInt();
            require(count > 0, "a count is out of range");
            List<Item> batch = new ArrayList<>();
            for (long bytes = 0; batch.size() < count; bytes += batch.getLast().bytes()) {
                require(!Batches.isFull(batch.size(), bytes), "a record is too long");
                int type = in.readUnsignedByte();
                long[] numbers = readNumbers();
                batch.add(new Item(type, readBytes(Encodings.MAX_BYTES), readBytes(Encodings.MAX_BYTES), numbers));
            }
            check();

            require(structure.placement().includes(rank), "a rank is out of range");
            requireKnown(
                    batch.stream().allMatch(structure.kind().contents()::isValid),
                    "a " + structure.kind() + " has other items");
            sink.items(rank, batch);
        }

        private long[] readNumbers() throws IOException {
            long[] numbers = new long[in.readUnsignedByte()];
            for (int index = 0; index < numbers.length; index++) {
                numbers[index] = in.readLong();
            }
            return numbers;
        }

        private byte[] readBytes(int most) throws IOException {
            int length = in.readInt();
            require(length >= 0 && length <= most, "a length is out of range");
            // This takes memory only as the bytes come.
            byte[] bytes = in.readNBytes(length);
            if (bytes.length < length) {
                throw new EOFException();
            }
            return bytes;
        }

        private String decode(byte[] text) {
            String decoded = Codec.STRING.decode(text);
            require(Arrays.equals(text, Codec.STRING.encode(decoded)), "a name is no text");
            return decoded;
        }

        private void check() throws IOException {
            require(unchecked.readInt() == (int) checksum.getValue(), "it does not match its checksum");
        }

        private void require(boolean sound, String clause) {
            if (!sound) {
                throw damaged(clause);
            }
        }

        private void requireKnown(boolean known, String clause) {
            if (!known) {
                throw unknown(clause);
            }
        }

        private PgasException damaged(String clause) {
            return new PgasException(
                    name + " is damaged: " + clause + "; copy it again from its source, or use another backup");
        }

        private PgasException unknown(String clause) {
            return new PgasException(
                    name + " was written by a later release of pgas (" + clause + "); restore it with that release");
        }
    }
}
