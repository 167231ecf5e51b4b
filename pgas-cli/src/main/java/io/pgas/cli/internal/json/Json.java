package io.pgas.cli.internal.json;

import java.util.List;
import java.util.stream.Collectors;

/** What the commands' reports in JSON share. */
public final class Json {
    private Json() {}

    /** Returns an array that is a member of the outermost object, with an item on each line. */
    public static String array(List<String> items) {
        return items.isEmpty() ? "[]" : "[\n    " + String.join(",\n    ", items) + "\n  ]";
    }

    /** Returns a JSON string, or null for an empty text. */
    public static String quoteIfAny(String text) {
        return text.isEmpty() ? "null" : quote(text);
    }

    /** Returns a text as a JSON string, in ASCII whatever the terminal's encoding. */
    public static String quote(String text) {
        return text.chars()
                .mapToObj(unit -> unit < ' ' || unit > '~' || unit == '"' || unit == '\\'
                        ? "\\u%04x".formatted(unit)
                        : String.valueOf((char) unit))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
