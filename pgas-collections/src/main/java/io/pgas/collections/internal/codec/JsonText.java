package io.pgas.collections.internal.codec;

import java.util.BitSet;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes JSON that stays on one line, is valid in UTF-8, and cannot steer a terminal. */
public final class JsonText {
    private static final Pattern TOKEN = Pattern.compile("[ \\t\\r\\n]*+([\\[\\]{}:,]|true|false|null"
            + "|-?(?:0|[1-9][0-9]*+)(?:\\.[0-9]++)?(?:[eE][+-]?[0-9]++)?"
            + "|\"(?:[^\"\\\\\\x00-\\x1f]++|\\\\[\"\\\\/bfnrt]|\\\\u[0-9a-fA-F]{4})*+\")[ \\t\\r\\n]*+");

    /** What the grammar allows next. */
    private enum Next {
        VALUE,
        NAME,
        COLON,
        COMMA
    }

    private JsonText() {}

    public static void quote(String text, StringBuilder out) {
        out.append('"');
        text.codePoints().forEach(point -> {
            switch (point) {
                case '"', '\\' -> out.append('\\').append((char) point);
                case '\n' -> out.append("\\n");
                case '\t' -> out.append("\\t");
                default -> append(point, out);
            }
        });
        out.append('"');
    }

    /**
     * Copies one JSON value without the space between its tokens. Numbers keep their digits.
     *
     * @throws IllegalArgumentException if the text is anything else
     */
    static void compact(String json, StringBuilder out) {
        Matcher tokens = TOKEN.matcher(json);
        BitSet isObject = new BitSet();
        int depth = 0;
        Next next = Next.VALUE;
        char last = ' ';
        for (int position = 0; position < json.length(); position = tokens.end()) {
            Fields.requireWellFormed(tokens.region(position, json.length()).lookingAt());
            char first = json.charAt(tokens.start(1));
            switch (first) {
                case '[', '{' -> {
                    Fields.requireWellFormed(next == Next.VALUE);
                    isObject.set(++depth, first == '{');
                    next = first == '{' ? Next.NAME : Next.VALUE;
                }
                case ']', '}' -> {
                    Fields.requireWellFormed(depth > 0 && isObject.get(depth) == (first == '}'));
                    Fields.requireWellFormed(next == Next.COMMA || last == '[' || last == '{');
                    depth--;
                    next = Next.COMMA;
                }
                case ':' -> {
                    Fields.requireWellFormed(next == Next.COLON);
                    next = Next.VALUE;
                }
                case ',' -> {
                    Fields.requireWellFormed(next == Next.COMMA && depth > 0);
                    next = isObject.get(depth) ? Next.NAME : Next.VALUE;
                }
                default -> {
                    Fields.requireWellFormed(next == Next.VALUE || (next == Next.NAME && first == '"'));
                    next = next == Next.NAME ? Next.COLON : Next.COMMA;
                }
            }
            last = first;
            tokens.group(1).codePoints().forEach(point -> append(point, out));
        }
        Fields.requireWellFormed(depth == 0 && next == Next.COMMA);
    }

    private static void append(int point, StringBuilder out) {
        switch (Character.getType(point)) {
            case Character.CONTROL, Character.SURROGATE, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                out.append("\\u").append(HexFormat.of().toHexDigits((char) point));
            default -> out.appendCodePoint(point);
        }
    }
}
