package io.pgas.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.internal.cluster.RankRecord;
import io.pgas.internal.config.HostAndPort;
import io.pgas.internal.heap.PointerLayout;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Fuzzes the address record: bytes are refused cleanly, or give a record that is in range and can be passed on. */
public final class RecordTarget {
    private RecordTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        check(input, RankRecord::decode);
    }

    static void check(byte[] input, Function<ByteBuffer, RankRecord> parser) {
        ByteBuffer source = Wire.wrap(input, 0, input.length);
        RankRecord record;
        try {
            record = parser.apply(source);
        } catch (IllegalArgumentException refused) {
            return;
        }
        assertEquals(Short.toUnsignedInt(source.getShort(0)), source.position(), "the bytes consumed");
        assertTrue(record.size() >= 0 && record.size() <= PointerLayout.MAX_RANKS, "the size is out of range");
        assertTrue(
                record.rank() >= -1 && record.rank() < (record.replicated() ? PointerLayout.MAX_RANKS : record.size()),
                "the rank is out of range");
        assertTrue(
                record.address().isEmpty()
                        || HostAndPort.parse(record.address()).port() > 0,
                "no port");
        byte[] passedOn = record.encode();
        assertEquals(record, parser.apply(Wire.wrap(passedOn, 0, passedOn.length)));
    }

    static List<byte[]> seeds() {
        UUID uuid = new UUID(1, 2);
        return Stream.of(
                        new RankRecord("", "", 0, 1, 1, uuid, false),
                        new RankRecord("localhost:1", "client", -1, 0, 1, uuid, true),
                        new RankRecord("127.0.0.1:7000", "job", 2, 3, 1, uuid, false),
                        new RankRecord("[::1%lo]:65535", "a.b_c-d", -1, 1024, 9, uuid, true),
                        new RankRecord("h".repeat(253) + ":1", "c".repeat(100), 1023, 1024, Long.MAX_VALUE, uuid, true))
                .map(RankRecord::encode)
                .flatMap(encoded -> Stream.of(encoded, withUnknownField(encoded)))
                .toList();
    }

    private static byte[] withUnknownField(byte[] encoded) {
        byte[] longer = Arrays.copyOf(encoded, encoded.length + Long.BYTES);
        Wire.wrap(longer, 0, longer.length).putShort((short) longer.length);
        return longer;
    }
}
