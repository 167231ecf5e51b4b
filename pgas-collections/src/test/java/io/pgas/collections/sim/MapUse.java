package io.pgas.collections.sim;

import static io.pgas.collections.internal.partition.Partition.NOTHING;

import io.pgas.collections.Codec;
import io.pgas.collections.internal.map.ByteMap;
import io.pgas.collections.internal.map.MapKind;
import io.pgas.collections.internal.names.Placement;
import io.pgas.collections.internal.partition.KeyOp;
import io.pgas.internal.route.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Reads, puts, replaces and removes a few keys of one map. Every value is new, and a put takes the value that it displaces. */
final class MapUse implements Workload {
    private static final int KEYS = 4;

    private final World world;
    private final Named<ByteMap> map;
    private final List<Tokens> valuesByKey = new ArrayList<>();

    MapUse(World world, Cluster observer) {
        this.world = world;
        map = new Named<>(
                world,
                observer,
                MapKind.INSTANCE,
                List.of(Codec.LONG, Codec.LONG),
                Placement.everywhere(observer.size()),
                0,
                (process, structure) ->
                        new ByteMap(process, structure.descriptor().name(), Codec.LONG, Codec.LONG));
        for (int key = 0; key < KEYS; key++) {
            valuesByKey.add(new Tokens(world, "map, key " + key));
        }
    }

    @Override
    public void operate(Node node) {
        ByteMap handle = map.in(node);
        int number = world.dice.nextInt(KEYS);
        byte[] key = Tokens.encode(number);
        Tokens values = valuesByKey.get(number);
        long wanted = values.any();
        switch (world.dice.nextInt(8)) {
            case 0, 1 -> swap(handle, KeyOp.PUT, key, values);
            case 2 -> swap(handle, KeyOp.REPLACE, key, values);
            case 3 ->
                values.insert(value -> handle.apply(KeyOp.PUT_IF_ABSENT, key, Tokens.encode(value), NOTHING) == null);
            case 4 -> values.take(_ -> true, () -> Tokens.decode(handle.apply(KeyOp.REMOVE, key, NOTHING, NOTHING)));
            case 5 ->
                values.take(
                        value -> value == wanted,
                        () -> handle.apply(KeyOp.REMOVE_IF, key, NOTHING, Tokens.encode(wanted)) == null
                                ? null
                                : wanted);
            default -> values.search(_ -> true, () -> read(handle, key));
        }
    }

    @Override
    public void audit(Cluster observer) {
        for (int key = 0; key < KEYS; key++) {
            valuesByKey.get(key).audit(read(map.in(observer), Tokens.encode(key)));
        }
    }

    private static void swap(ByteMap handle, KeyOp operation, byte[] key, Tokens values) {
        AtomicReference<Long> displaced = new AtomicReference<>();
        values.take(_ -> true, () -> {
            values.insert(value -> {
                displaced.set(Tokens.decode(handle.apply(operation, key, Tokens.encode(value), NOTHING)));
                return operation == KeyOp.PUT || displaced.get() != null;
            });
            return displaced.get();
        });
    }

    private static List<Long> read(ByteMap handle, byte[] key) {
        Long value = Tokens.decode(handle.get(key));
        return value == null ? List.of() : List.of(value);
    }
}
