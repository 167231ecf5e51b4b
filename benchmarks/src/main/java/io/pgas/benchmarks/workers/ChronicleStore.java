package io.pgas.benchmarks.workers;

import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.openhft.chronicle.map.ChronicleMap;
import org.jspecify.annotations.Nullable;

/** Chronicle Map in shared memory, told all that it can use: the sizes, no checksums, no old values, a reused array. */
final class ChronicleStore implements Store {
    private final ChronicleMap<Long, byte[]> map;
    private final byte[] reused = Dataset.newValue();

    ChronicleStore(int keys) throws IOException {
        map = ChronicleMap.of(Long.class, byte[].class)
                .entries(keys)
                .constantValueSizeBySample(reused)
                .checksumEntries(false)
                .putReturnsNull(true)
                .createPersistedTo(new File("chronicle-map").getAbsoluteFile());
    }

    @Override
    public byte @Nullable [] get(long key) {
        return map.getUsing(key, reused);
    }

    /** It has no call for many keys. */
    @Override
    public Map<Long, byte[]> getAll(List<Long> keys) {
        Map<Long, byte[]> found = LinkedHashMap.newLinkedHashMap(keys.size());
        keys.forEach(key -> found.put(key, map.get(key)));
        return found;
    }

    @Override
    public void putAll(Map<Long, byte[]> entries) {
        map.putAll(entries);
    }

    @Override
    public void put(long key, byte[] value) {
        map.put(key, value);
    }
}
