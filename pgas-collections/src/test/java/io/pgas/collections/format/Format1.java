package io.pgas.collections.format;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalList;
import io.pgas.collections.GlobalMap;
import io.pgas.collections.GlobalQueue;
import io.pgas.collections.WorkQueue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** What the fixture of format 1 holds. Like the fixture, it must not change once the format has been released. */
final class Format1 {
    static final String RESOURCE = "format-1.pages.gz";
    static final String DESTROYED = "destroyed";
    static final Duration LEASE = Duration.ofHours(1);
    static final int QUEUE_CAPACITY = 5;

    /** Enough for the buckets to outgrow each partition's root. */
    static final long KEYS = 600;

    /** Enough for a second page in each partition's table of claims. */
    static final int WAITING_JOBS = 70;

    enum Colour {
        RED,
        GREEN
    }

    record Line(String item, int count) {}

    record Order(long id, Colour colour, List<Line> lines, Double discount, char grade, byte flags) {}

    /** A map of its own holds the value under itself, so that the codec's id, its bytes and their hash are all stored. */
    record Sample<T>(String name, Codec<T> codec, T value) {
        GlobalMap<T, T> open(Pgas pgas) {
            return GlobalMap.open(pgas, "codec " + name, codec, codec);
        }
    }

    static final List<Sample<?>> SAMPLES = List.of(
            new Sample<>("string", Codec.STRING, "caf\u00e9 \ud83d\ude00 \ud800"),
            new Sample<>("long", Codec.LONG, -1234567890123L),
            new Sample<>("bytes", Codec.BYTES, new byte[] {0, -1, 2}),
            new Sample<>("integer", Codec.INTEGER, -123456789),
            new Sample<>("short", Codec.SHORT, (short) -12345),
            new Sample<>("double", Codec.DOUBLE, -1.0e-300),
            new Sample<>("float", Codec.FLOAT, 3.25f),
            new Sample<>("boolean", Codec.BOOLEAN, true),
            new Sample<>("big integer", Codec.BIG_INTEGER, new BigInteger("-123456789012345678901234567890")),
            new Sample<>("big decimal", Codec.BIG_DECIMAL, new BigDecimal("-1234567890.1234500")),
            new Sample<>("uuid", Codec.UUID, new UUID(0x0123456789abcdefL, -2)),
            new Sample<>("enum", Codec.ofEnum(Colour.class), Colour.GREEN),
            new Sample<>(
                    "record",
                    Codec.ofRecord(Order.class),
                    new Order(7, Colour.RED, List.of(new Line("tea", 2), new Line("", 0)), null, 'A', (byte) 3)),
            new Sample<>(
                    "own",
                    Codec.of(
                            "latin-1",
                            String.class,
                            text -> text.getBytes(StandardCharsets.ISO_8859_1),
                            bytes -> new String(bytes, StandardCharsets.ISO_8859_1)),
                    "na\u00efve"));

    private Format1() {}

    static GlobalMap<Long, String> map(Pgas pgas) {
        return GlobalMap.open(pgas, "map", Codec.LONG, Codec.STRING);
    }

    static GlobalMap<String, Long> pointers(Pgas pgas) {
        return GlobalMap.open(pgas, "pointers", Codec.STRING, Codec.LONG);
    }

    static GlobalList<String> list(Pgas pgas) {
        return GlobalList.open(pgas, "list", Codec.STRING);
    }

    static GlobalQueue<String> queue(Pgas pgas) {
        return GlobalQueue.open(pgas, "queue", Codec.STRING);
    }

    static WorkQueue<String> jobs(Pgas pgas) {
        return WorkQueue.open(pgas, "jobs", Codec.STRING);
    }

    /** Every seventh key has been removed. The values run from empty to one that spans several cells. */
    static Map<Long, String> entries() {
        Map<Long, String> entries = new TreeMap<>();
        for (long key = 0; key < KEYS; key++) {
            if (key % 7 != 0) {
                entries.put(key, key % 50 == 0 ? text((int) key * 9) : "v" + key);
            }
        }
        entries.putAll(Map.of(1L, "", 2L, text(1_200_000)));
        return entries;
    }

    static String text(int length) {
        return "0123456789abcdef".repeat(length / 16 + 1).substring(0, length);
    }
}
