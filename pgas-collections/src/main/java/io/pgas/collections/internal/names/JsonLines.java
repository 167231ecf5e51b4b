package io.pgas.collections.internal.names;

import io.pgas.collections.internal.codec.JsonText;
import io.pgas.collections.internal.codec.JsonView;
import io.pgas.collections.internal.codec.ShapeParser;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shows a structure's {@link Item}s as one JSON object each. The last of its codecs is that of the values, and the first of two that of
 * the keys. What its codec's label does not explain goes into a member of another name, in base64.
 */
public final class JsonLines {
    private final Contents contents;
    private final boolean hasKeys;
    private final boolean hasValues;
    private final @Nullable JsonView keys;
    private final @Nullable JsonView values;

    public JsonLines(Descriptor descriptor) {
        List<String> labels = descriptor.codecLabels();
        contents = descriptor.kind().contents();
        hasKeys = labels.size() > 1;
        hasValues = !labels.isEmpty();
        keys = hasKeys ? viewOf(labels.getFirst()) : null;
        values = hasValues ? viewOf(labels.getLast()) : null;
    }

    /** Tells whether an item is part of the contents, and not a setting of the structure, such as a map's policy. */
    public static boolean isShown(Item item) {
        return item.type() == 0 || item.bytes() > 0;
    }

    /** Returns an item's line, without its end. */
    public String line(Item item) {
        StringBuilder out = new StringBuilder("{");
        if (hasKeys || item.key().length > 0) {
            appendBytes("key", keys, item.key(), out);
        }
        if (hasValues || item.value().length > 0) {
            appendBytes("value", values, item.value(), out);
        }
        contents.describe(item).forEach((name, number) -> member(name, out).append(number));
        return out.append('}').toString();
    }

    private static @Nullable JsonView viewOf(String label) {
        String id = CodecLabels.id(label);
        return ShapeParser.viewOf(
                label.equals(id) ? id : CodecLabels.describe(label).substring((id + " = ").length()));
    }

    private static void appendBytes(String name, @Nullable JsonView view, byte[] bytes, StringBuilder out) {
        int start = out.length();
        if (view != null) {
            try {
                view.append(bytes, member(name, out));
                return;
            } catch (IllegalArgumentException notAsLabelled) {
                out.setLength(start);
            }
        }
        member(name + "Base64", out)
                .append('"')
                .append(Base64.getEncoder().encodeToString(bytes))
                .append('"');
    }

    private static StringBuilder member(String name, StringBuilder out) {
        JsonText.quote(name, out.append(out.length() > 1 ? "," : ""));
        return out.append(':');
    }
}
