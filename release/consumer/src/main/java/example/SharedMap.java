package example;

import io.pgas.Pgas;
import io.pgas.collections.Codec;
import io.pgas.collections.GlobalMap;
import java.util.stream.IntStream;

/** Each of two ranks writes to one map, and reports how many of the other's entries it finds. */
public final class SharedMap {
    private static final int ENTRIES = 100;

    private record Key(int writer, int index) {}

    private SharedMap() {}

    public static void main(String[] arguments) {
        try (Pgas pgas = Pgas.join()) {
            GlobalMap<Key, Integer> squares = GlobalMap.open(pgas, "squares", Codec.ofRecord(Key.class), Codec.INTEGER);
            for (int index = 0; index < ENTRIES; index++) {
                squares.put(new Key(pgas.rank(), index), index * index);
            }
            pgas.barrier();

            int peer = 1 - pgas.rank();
            long found = IntStream.range(0, ENTRIES)
                    .filter(index -> squares.getOrDefault(new Key(peer, index), -1) == index * index)
                    .count();
            String path = GlobalMap.class.getModule().isNamed() ? "module" : "class";
            System.out.println(found + " entries by " + pgas.routeKind(peer) + " on the " + path + " path");
        }
    }
}
