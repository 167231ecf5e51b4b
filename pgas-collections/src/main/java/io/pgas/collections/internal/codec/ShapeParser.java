package io.pgas.collections.internal.codec;

import io.pgas.collections.Codec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a codec's {@linkplain Shaped shape}, and gives the view of its encodings.
 *
 * <pre>
 * shape    record Name(members) | sealed Name(members) | enum Name(constants) | list&lt;shape&gt; | set&lt;shape&gt;
 *          | optional&lt;shape&gt; | map&lt;shape, shape&gt; | json:name | any other id
 * members  name: shape, name: shape!, ...
 * </pre>
 */
public final class ShapeParser {
    private static final int MOST_DEPTH = 100;
    private static final String JSON_PREFIX = "json:";

    private static final Pattern COMPOSITE = Pattern.compile("(record|sealed) [^ (]+\\(");
    private static final Pattern ENUM = Pattern.compile("enum [^ (]+\\([^)]*\\)");
    private static final Pattern CONTAINER = Pattern.compile("(list|set|optional|map)<");
    private static final Pattern MEMBER = Pattern.compile("(\\p{javaJavaIdentifierPart}+): ");

    /** A user's id may be any text. This takes those whose brackets hold no others. */
    private static final Pattern ID = Pattern.compile("(?:[^,()<>!]++|<[^<>]*+>|\\([^()]*+\\))++");

    private static final Map<String, JsonView> SCALARS = Stream.<Codec<?>>concat(
                    Stream.of(
                            Codec.STRING,
                            Codec.LONG,
                            Codec.INTEGER,
                            Codec.SHORT,
                            Scalars.ofByte(),
                            Scalars.ofCharacter(),
                            Codec.BOOLEAN,
                            Codec.DOUBLE,
                            Codec.FLOAT,
                            Codec.BIG_INTEGER,
                            Codec.BIG_DECIMAL,
                            Codec.UUID),
                    Times.CODECS.stream())
            .collect(Collectors.toMap(Codec::id, JsonView::ofScalar));

    private final String shape;
    private int position;

    private ShapeParser(String shape) {
        this.shape = shape;
    }

    /** Returns null if the shape says nothing of the bytes, or has been cut short. */
    public static @Nullable JsonView viewOf(String shape) {
        if (shape.startsWith(JSON_PREFIX)) {
            return JsonView.JSON;
        }
        try {
            ShapeParser parser = new ShapeParser(shape);
            JsonView view = parser.view(0);
            return parser.position == shape.length() && !view.equals(JsonView.OPAQUE) ? view : null;
        } catch (IllegalArgumentException notOurs) {
            return null;
        }
    }

    private JsonView view(int depth) {
        Fields.requireWellFormed(depth < MOST_DEPTH);
        Matcher composite = take(COMPOSITE);
        if (composite != null) {
            SequencedMap<String, JsonView> members = members(depth + 1);
            return composite.group(1).equals("record") ? JsonView.ofRecord(members) : JsonView.ofSealed(members);
        }
        Matcher container = take(CONTAINER);
        if (container != null) {
            List<JsonView> parts = new ArrayList<>();
            do {
                parts.add(view(depth + 1));
            } while (skip(", "));
            Fields.requireWellFormed(
                    skip(">") && parts.size() == (container.group(1).equals("map") ? 2 : 1));
            return JsonView.ofContainer(parts);
        }
        if (take(ENUM) != null) {
            return JsonView.ofScalar(Codec.STRING);
        }
        String id = require(ID).group();
        return id.startsWith(JSON_PREFIX) ? JsonView.JSON : SCALARS.getOrDefault(id, JsonView.OPAQUE);
    }

    private SequencedMap<String, JsonView> members(int depth) {
        SequencedMap<String, JsonView> members = new LinkedHashMap<>();
        while (!skip(")")) {
            Fields.requireWellFormed(members.isEmpty() || skip(", "));
            members.put(require(MEMBER).group(1), view(depth));
            skip("!");
        }
        return members;
    }

    private Matcher require(Pattern pattern) {
        Matcher match = take(pattern);
        if (match == null) {
            throw Fields.malformed();
        }
        return match;
    }

    private @Nullable Matcher take(Pattern pattern) {
        Matcher match = pattern.matcher(shape).region(position, shape.length());
        if (!match.lookingAt()) {
            return null;
        }
        position = match.end();
        return match;
    }

    private boolean skip(String text) {
        boolean isNext = shape.startsWith(text, position);
        position += isNext ? text.length() : 0;
        return isNext;
    }
}
