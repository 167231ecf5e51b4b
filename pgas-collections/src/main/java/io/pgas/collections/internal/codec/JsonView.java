package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** Shows what one codec has encoded as JSON, without the class of its values. {@link ShapeParser} makes one from a codec's shape. */
@FunctionalInterface
public interface JsonView {
    /** For bytes that only a user's codec understands. No component of a record can have this member's name. */
    JsonView OPAQUE = (bytes, out) -> out.append("{\"#base64\":\"")
            .append(Base64.getEncoder().encodeToString(bytes))
            .append("\"}");

    JsonView JSON = (bytes, out) -> JsonText.compact(decodeExactly(Codec.STRING, bytes), out);

    /** Appends one JSON value. If the bytes are none that the codec writes, it may append a part and throw {@link IllegalArgumentException}. */
    void append(byte[] bytes, StringBuilder out);

    /** Finite numbers and booleans are shown as such, and all else as its text. */
    static JsonView ofScalar(Codec<?> codec) {
        return (bytes, out) -> {
            Object value = decodeExactly(codec, bytes);
            boolean isLiteral = switch (value) {
                case Double number -> Double.isFinite(number);
                case Float number -> Float.isFinite(number);
                default -> value instanceof Number || value instanceof Boolean;
            };
            if (isLiteral) {
                out.append(value);
            } else {
                JsonText.quote(value.toString(), out);
            }
        };
    }

    static JsonView ofRecord(SequencedMap<String, JsonView> components) {
        return (bytes, out) -> {
            List<byte @Nullable []> fields = fields(bytes);
            Fields.requireWellFormed(fields.size() == components.size());
            out.append('{');
            int index = 0;
            for (Map.Entry<String, JsonView> component : components.entrySet()) {
                JsonText.quote(component.getKey(), out.append(index == 0 ? "" : ","));
                appendField(component.getValue(), fields.get(index++), out.append(':'));
            }
            out.append('}');
        };
    }

    /** An object whose one member is named after the subtype. */
    static JsonView ofSealed(Map<String, JsonView> subtypes) {
        return (bytes, out) -> {
            List<byte @Nullable []> fields = fields(bytes);
            byte[] name = fields.size() == 2 ? fields.getFirst() : null;
            JsonView subtype = name == null ? null : subtypes.get(Codec.STRING.decode(name));
            if (name == null || subtype == null) {
                throw Fields.malformed();
            }
            JsonText.quote(Codec.STRING.decode(name), out.append('{'));
            appendField(subtype, fields.getLast(), out.append(':'));
            out.append('}');
        };
    }

    /** An array of a container's elements, or with two views of a map's pairs, each an array. */
    static JsonView ofContainer(List<JsonView> views) {
        int width = views.size();
        return (bytes, out) -> {
            List<byte @Nullable []> fields = fields(bytes);
            Fields.requireWellFormed(fields.size() % width == 0);
            out.append('[');
            for (int index = 0; index < fields.size(); index++) {
                int column = index % width;
                out.append(index == 0 ? "" : ",").append(width > 1 && column == 0 ? "[" : "");
                appendField(views.get(column), fields.get(index), out);
                out.append(width > 1 && column == width - 1 ? "]" : "");
            }
            out.append(']');
        };
    }

    private static List<byte @Nullable []> fields(byte[] bytes) {
        List<byte @Nullable []> fields = new ArrayList<>();
        Fields.forEach(bytes, fields::add);
        return fields;
    }

    private static void appendField(JsonView view, byte @Nullable [] field, StringBuilder out) {
        if (field == null) {
            out.append("null");
        } else {
            view.append(field, out);
        }
    }

    /** Refuses bytes that a decoder would take loosely, so that no two encodings are shown alike. */
    private static <T> T decodeExactly(Codec<T> codec, byte[] bytes) {
        T value = codec.decode(bytes);
        Fields.requireWellFormed(Arrays.equals(codec.encode(value), bytes));
        return value;
    }
}
