package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * A sealed type as two {@link Fields}. A stored format. The name only selects among the codecs that were derived from
 * the declaration, so the order of {@code permits} means nothing, and no class is loaded by it.
 *
 * <pre>
 * | the subtype's simple name | the value, by that subtype's codec |
 * </pre>
 */
final class SealedCodec<T> implements Codec<T>, Shaped {
    private final Class<T> type;
    private final SortedMap<String, Codec<Object>> subtypes;
    private final String id;
    private final boolean canonical;

    /** Takes the codec of each subtype, by its simple name. */
    SealedCodec(Class<T> type, SortedMap<String, Codec<Object>> subtypes) {
        this.type = type;
        this.subtypes = subtypes;
        this.id = ShapeIds.of("sealed", type, members(Codec::id));
        this.canonical = subtypes.values().stream().allMatch(Codec::isCanonical);
    }

    @Override
    public String shape() {
        return ShapeIds.inFull("sealed", type, members(Shaped::shapeOf));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Class<T> type() {
        return type;
    }

    @Override
    public boolean isCanonical() {
        return canonical;
    }

    @Override
    public byte[] encode(T value) {
        for (Map.Entry<String, Codec<Object>> subtype : subtypes.entrySet()) {
            if (subtype.getValue().type().isInstance(value)) {
                return Fields.join(
                        List.of(subtype.getKey(), value),
                        index -> index == 0 ? RecordCodecs.erased(STRING) : subtype.getValue());
            }
        }
        throw new ClassCastException(value.getClass().getName() + " is no " + type.getName());
    }

    @Override
    public T decode(byte[] bytes) {
        byte[][] fields = new byte[2][];
        Fields.forEach(bytes, field -> {
            if (field == null || fields[1] != null) {
                throw Fields.malformed();
            }
            fields[fields[0] == null ? 0 : 1] = field;
        });
        Codec<Object> subtype = fields[1] == null ? null : subtypes.get(STRING.decode(fields[0]));
        if (subtype == null) {
            throw Fields.malformed();
        }
        return type.cast(subtype.decode(fields[1]));
    }

    private List<String> members(Function<Codec<?>, String> naming) {
        return subtypes.entrySet().stream()
                .map(subtype -> subtype.getKey() + ": " + naming.apply(subtype.getValue()))
                .toList();
    }
}
