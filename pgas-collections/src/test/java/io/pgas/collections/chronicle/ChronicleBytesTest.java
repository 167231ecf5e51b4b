package io.pgas.collections.chronicle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.pgas.GlobalPtr;
import io.pgas.InvalidPointerException;
import io.pgas.LocalCluster;
import io.pgas.Pgas;
import io.pgas.RouteKind;
import io.pgas.Segment;
import io.pgas.Window;
import io.pgas.collections.Codec;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.util.HexFormat;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesMarshallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChronicleBytesTest {
    private final LocalCluster cluster = LocalCluster.start(1, RouteKind.OWN);
    private final Pgas pgas = cluster.rank(0);

    static class Trade implements BytesMarshallable {
        String symbol;
        long quantity;
    }

    static final class Renamed {
        static final class Trade implements BytesMarshallable {
            String symbol;
            int quantity;
        }
    }

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void marshallablesSurviveAndTheirIdFollowsTheirFields() {
        Codec<Trade> codec = ChronicleBytes.codec(Trade.class, Trade::new);
        var trade = new Trade();
        trade.symbol = "é".repeat(5_000);
        trade.quantity = -7;
        Trade decoded = codec.decode(codec.encode(trade));
        assertEquals(trade.symbol, decoded.symbol);
        assertEquals(-7, decoded.quantity);
        assertEquals("marshallable Trade(symbol: java.lang.String, quantity: long)", codec.id());
        assertNotEquals(
                codec.id(),
                ChronicleBytes.codec(Renamed.Trade.class, Renamed.Trade::new).id());
        assertThrows(IllegalArgumentException.class, () -> codec.encode(new Trade() {}));
    }

    /** Release 0.2.0 stored these bytes, so another version of Chronicle must keep them. */
    @Test
    void theStoredBytesNeverChange() {
        Codec<Trade> codec = ChronicleBytes.codec(Trade.class, Trade::new);
        byte[] stored = HexFormat.of().parseHex("0361c3a9f9ffffffffffffff");
        Trade trade = codec.decode(stored);
        assertEquals("aé", trade.symbol);
        assertEquals(-7, trade.quantity);
        assertEquals(HexFormat.of().formatHex(stored), HexFormat.of().formatHex(codec.encode(trade)));
    }

    @Test
    void theExampleOfTheDocsWritesAString() {
        Segment segment = pgas.attach(4096);
        long length = ChronicleBytes.withView(
                segment, bytes -> bytes.writeUtf8("hello").writePosition());

        assertEquals(1 + "hello".length(), length);
    }

    @Test
    void aViewIsTheSegmentsOwnMemoryAndEndsWithIt() {
        Segment segment = pgas.attach(16);
        ChronicleBytes.withView(segment, bytes -> {
            bytes.writeLong(41);
            assertEquals(41, pgas.memory().getAndAddLong(segment.pointer(), 1));
            assertEquals(42, bytes.readLong());
            assertThrows(BufferOverflowException.class, () -> bytes.write(new byte[9]));
            assertThrows(BufferOverflowException.class, () -> bytes.clear().write(new byte[17]));
            assertThrows(BufferOverflowException.class, () -> bytes.writeLong(9, 1));
            assertThrows(BufferOverflowException.class, () -> bytes.writeLimit(17));
            return assertThrows(BufferUnderflowException.class, () -> bytes.readLong(16));
        });
    }

    @Test
    void aMappedPeersPartOfAWindowIsViewedFromAnyOffset() {
        try (LocalCluster pair = LocalCluster.start(2, RouteKind.MAPPED)) {
            pair.run(rank -> {
                try (Window window = rank.createWindow(24)) {
                    GlobalPtr other = window.pointer(1 - rank.rank()).plus(8);
                    long room = ChronicleBytes.withView(
                            rank.memory(),
                            other,
                            bytes -> bytes.writeLong(rank.rank() + 1).writeRemaining());
                    window.fence();
                    assertEquals(8, room);
                    assertEquals(
                            2 - rank.rank(),
                            rank.memory().getLong(window.pointer(rank.rank()).plus(8)));
                }
            });
        }
    }

    @Test
    void viewsThatEscapeTheirScopeTouchNothing() {
        Segment segment = pgas.attach(16);
        List<Bytes<?>> escaped = ChronicleBytes.withView(segment, bytes -> List.of(bytes, bytes.bytesForWrite()));
        for (Bytes<?> view : escaped) {
            assertThrows(RuntimeException.class, () -> view.writeLong(1));
            assertThrows(RuntimeException.class, () -> view.write(new byte[] {1, 1, 1}));
            assertThrows(RuntimeException.class, () -> view.writeUtf8("x"));
            assertThrows(RuntimeException.class, () -> view.append8bit("x"));
            assertThrows(RuntimeException.class, () -> view.compareAndSwapLong(0, 0, 1));
            assertThrows(RuntimeException.class, () -> view.readLong(0));
        }
        assertEquals(0, pgas.memory().getLong(segment.pointer()));
    }

    @Test
    void memoryDetachedUnderAViewIsNotReused() {
        Segment segment = pgas.attach(8);
        ChronicleBytes.withView(segment, bytes -> {
            bytes.writeLong(0, 5);
            segment.close();
            for (int round = 0; round < 5_000; round++) {
                try (Segment other = pgas.attach(8)) {
                    pgas.memory().putLong(other.pointer(), 6);
                }
            }
            assertEquals(5, bytes.readLong(0));
            return null;
        });
        assertThrows(InvalidPointerException.class, () -> ChronicleBytes.withView(segment, Bytes::capacity));
    }

    @Test
    void closingTheRankUnderAViewDoesNotUnmapIt() {
        Segment segment = pgas.attach(8);
        long[] seen = new long[1];
        assertThrows(
                IllegalStateException.class,
                () -> ChronicleBytes.withView(segment, bytes -> {
                    pgas.close();
                    seen[0] = bytes.writeLong(9).readLong();
                    return null;
                }));
        assertEquals(9, seen[0]);
    }
}
