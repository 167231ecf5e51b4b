package io.pgas.replication.sim;

import static io.pgas.internal.memory.Memory.PAGE_BYTES;

import io.pgas.internal.route.Handler;
import io.pgas.internal.wire.Wire;
import io.pgas.replication.internal.copy.Layout;
import io.pgas.replication.internal.copy.Overlay;
import io.pgas.replication.internal.protocol.ShardMachine;
import java.nio.ByteBuffer;
import java.util.function.LongUnaryOperator;
import java.util.random.RandomGenerator;

/**
 * A shard of counters that is hard to replicate: an increment moves its counter to pages chosen at random, fills a random part of
 * them, and releases the old ones. A counter's value is stored twice, at both ends of that part.
 */
record Counters(Overlay overlay, RandomGenerator random) implements ShardMachine {
    static final int KEYS = 4;
    static final int READ = 1;
    static final int INCREMENT = 2;

    private static final int PLACES = 3;
    private static final int PLACE_BYTES = 8 * PAGE_BYTES;
    private static final long POINTERS = Layout.IMAGE + 64;
    private static final long PLACES_START = Layout.IMAGE + PAGE_BYTES;

    static final Layout LAYOUT = new Layout(PLACES_START + KEYS * PLACES * PLACE_BYTES, 64 << 20, 2 * PAGE_BYTES);

    /** Returns a counter's value, or -1 if its words disagree. */
    static long read(LongUnaryOperator words, int key) {
        long place = words.applyAsLong(POINTERS + key * 8L);
        if (place == 0) {
            return 0;
        }
        long value = words.applyAsLong(place);
        return words.applyAsLong(place + words.applyAsLong(place + 8)) == value ? value : -1;
    }

    @Override
    public Handler handler(int id) {
        return new Handler() {
            @Override
            public long stripes(ByteBuffer request) {
                return 1L << request.get(request.position());
            }

            @Override
            public ByteBuffer serve(ByteBuffer request) {
                int key = request.get();
                long value = read(overlay::getLong, key);
                return Wire.ofLong(id == READ ? value : write(key, value + 1));
            }
        };
    }

    private long write(int key, long value) {
        long place = overlay.getLong(POINTERS + key * 8L);
        if (place == 0 || random.nextInt(3) == 0) {
            if (place != 0) {
                overlay.release(place, PLACE_BYTES);
            }
            place = PLACES_START + (long) (key * PLACES + random.nextInt(PLACES)) * PLACE_BYTES;
            overlay.reserve(place, PLACE_BYTES);
            if (overlay.getLong(place) != 0 || overlay.getLong(place + 16) != 0) {
                throw new IllegalStateException("reserved pages are not zero");
            }
            overlay.putLong(POINTERS + key * 8L, place);
        }
        byte[] filler = new byte[8 * (1 + random.nextInt(random.nextInt(30) == 0 ? 2500 : 20))];
        random.nextBytes(filler);
        overlay.write(place + 16, filler, 0, filler.length);
        overlay.putLong(place, value);
        overlay.putLong(place + 8, 16 + filler.length);
        overlay.putLong(place + 16 + filler.length, value);
        if (random.nextInt(200) == 0) {
            throw new OutOfMemoryError("planted");
        }
        return value;
    }
}
