package io.pgas.collections.internal.shard;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.pgas.collections.internal.shard.ShardHandler.Target;
import io.pgas.internal.wire.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A prefetch that fails is ignored, so no other test would miss it. */
class PrefetchTest {
    private final List<String> fetched = new ArrayList<>();
    private final OperationTable<Long> table = new OperationTable<Long>(16, (_, token, _) -> token)
            .prefetchingWith(
                    (token, hashes, count) -> fetched.add(token + " " + Arrays.toString(Arrays.copyOf(hashes, count))));
    private final KeyOperation<Long> keyed = table.addKeyed((_, _, _, _, _) -> null);
    private final LongOperation<Long> other = table.addLong((_, _, _, _) -> 0);

    @Test
    void itCoversTheLeadingKeysOfOneShard() {
        for (ByteBuffer stranger : List.of(request(8, keyed.code(), 9), request(7, other.code(), 9))) {
            List<ByteBuffer> requests = new ArrayList<>();
            LongStream.range(1, 6).forEach(hash -> requests.add(request(7, keyed.code(), hash)));
            requests.add(4, stranger);
            table.handlerOn(null).prefetch(requests.size(), requests.iterator()::next);
        }
        assertEquals(List.of("7 [1, 2, 3, 4]", "7 [1, 2, 3, 4]"), fetched);
    }

    private static ByteBuffer request(long token, int code, long hash) {
        return new Target(null, 16, token, 0)
                .putHeader(Wire.allocate(64), code)
                .putLong(hash)
                .rewind();
    }
}
