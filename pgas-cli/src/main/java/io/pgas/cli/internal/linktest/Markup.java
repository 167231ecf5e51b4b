package io.pgas.cli.internal.linktest;

import java.util.Locale;
import java.util.stream.Stream;

/** HTML or SVG being written. Strings among a template's values are escaped, so they stay text. */
final class Markup {
    private final StringBuilder text = new StringBuilder();

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    Markup add(String template, Object... values) {
        Object[] escaped = Stream.of(values)
                .map(value -> value instanceof String plain ? escape(plain) : value)
                .toArray();
        text.append(String.format(Locale.ROOT, template, escaped)).append('\n');
        return this;
    }

    Markup include(Markup other) {
        text.append(other.text);
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private static String escape(String plain) {
        return plain.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }
}
