package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The codecs of a record's lists, optionals, sets and maps, each a row of {@link Fields}. A stored format.
 *
 * <pre>
 * list      | element | element | ...
 * optional  | value |, or nothing if it is empty
 * set       | element | element | ...           ascending by the elements' bytes
 * map       | key | value | key | value | ...   ascending by the keys' bytes
 * </pre>
 *
 * Bytes ascend strictly, unsigned and lexicographically, with null first. No count is stored, so damage cannot make a
 * decoder allocate for more elements than it has bytes.
 */
final class Containers {
    private Containers() {}

    static Codec<List<?>> list(Codec<Object> element) {
        return container(
                "list",
                List.class,
                List.of(element),
                list -> Fields.join(list, index -> element),
                bytes -> Collections.unmodifiableList(Fields.split(bytes, Integer.MAX_VALUE, index -> element)));
    }

    static Codec<Optional<?>> optional(Codec<Object> element) {
        return container(
                "optional",
                Optional.class,
                List.of(element),
                optional -> Fields.join(optional.stream().toList(), index -> element),
                bytes -> {
                    List<@Nullable Object> values = Fields.split(bytes, 1, index -> element);
                    Fields.requireWellFormed(!values.contains(null));
                    return Optional.ofNullable(values.isEmpty() ? null : values.getFirst());
                });
    }

    static Codec<Set<?>> set(Codec<Object> element) {
        return container(
                "set",
                Set.class,
                List.of(element),
                set -> joinSorted(Fields.encode(new ArrayList<>(set), index -> element), 1),
                bytes -> {
                    List<byte @Nullable []> fields = splitSorted(bytes, 1);
                    Set<@Nullable Object> set = new LinkedHashSet<>();
                    for (byte[] field : fields) {
                        Fields.requireWellFormed(set.add(decode(element, field)));
                    }
                    return Collections.unmodifiableSet(set);
                });
    }

    static Codec<Map<?, ?>> map(Codec<Object> key, Codec<Object> value) {
        return container(
                "map",
                Map.class,
                List.of(key, value),
                map -> {
                    List<@Nullable Object> row = new ArrayList<>();
                    for (Map.Entry<?, ?> entry : map.entrySet()) {
                        row.add(entry.getKey());
                        row.add(entry.getValue());
                    }
                    return joinSorted(Fields.encode(row, index -> index % 2 == 0 ? key : value), 2);
                },
                bytes -> {
                    List<byte @Nullable []> fields = splitSorted(bytes, 2);
                    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
                    for (int index = 0; index < fields.size(); index += 2) {
                        map.put(decode(key, fields.get(index)), decode(value, fields.get(index + 1)));
                    }
                    Fields.requireWellFormed(2 * map.size() == fields.size());
                    return Collections.unmodifiableMap(map);
                });
    }

    /** Joins groups of {@code width} fields in the order of each group's first. */
    private static byte[] joinSorted(List<byte @Nullable []> fields, int width) {
        List<Integer> starts = new ArrayList<>();
        for (int start = 0; start < fields.size(); start += width) {
            starts.add(start);
        }
        Comparator<Integer> byBytes = (left, right) -> Arrays.compareUnsigned(fields.get(left), fields.get(right));
        starts.sort(byBytes);
        List<byte @Nullable []> sorted = new ArrayList<>(fields.size());
        starts.forEach(start -> sorted.addAll(fields.subList(start, start + width)));
        if (!ascends(sorted, width)) {
            throw new IllegalArgumentException("two elements of a set, or two keys of a map, have the same bytes, as"
                    + " arrays with the same contents do: remove one of them, or use a List");
        }
        return Fields.join(sorted);
    }

    private static List<byte @Nullable []> splitSorted(byte[] bytes, int width) {
        List<byte @Nullable []> fields = new ArrayList<>();
        Fields.forEach(bytes, field -> {
            int index = fields.size();
            Fields.requireWellFormed(
                    index == 0 || index % width != 0 || Arrays.compareUnsigned(fields.get(index - width), field) < 0);
            fields.add(field);
        });
        Fields.requireWellFormed(fields.size() % width == 0);
        return fields;
    }

    private static boolean ascends(List<byte @Nullable []> fields, int width) {
        for (int index = width; index < fields.size(); index += width) {
            if (Arrays.compareUnsigned(fields.get(index - width), fields.get(index)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static @Nullable Object decode(Codec<Object> codec, byte @Nullable [] field) {
        return field == null ? null : codec.decode(field);
    }

    private static <T> Codec<T> container(
            String kind,
            Class<? super T> type,
            List<Codec<Object>> parts,
            Function<T, byte[]> encoder,
            Function<byte[], T> decoder) {
        return new FunctionCodec<>(
                parts.stream().map(Codec::id).collect(Collectors.joining(", ", kind + "<", ">")),
                parts.stream().map(Shaped::shapeOf).collect(Collectors.joining(", ", kind + "<", ">")),
                parts.stream().allMatch(Codec::isCanonical),
                type,
                encoder,
                decoder);
    }
}
