package io.pgas.spring.internal.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.PgasException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.PropertyResolver;

/**
 * One property as the user gave it.
 *
 * @param name as it was spelt
 * @param text its value
 * @param quoted false if YAML has turned the text into a number or a boolean, which may be spelt differently
 * @param origin where it was given
 */
record Property(String name, String text, boolean quoted, String origin) {
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,17}) *(?:([kmgt])(?:i?b)?|b)?");
    private static final Duration LONGEST = Duration.ofDays(3650);

    /** Resolves the placeholders. Not done sooner, since those of an overridden property need not be resolvable. */
    Property resolved(PropertyResolver resolver) {
        try {
            return new Property(name, resolver.resolveRequiredPlaceholders(text).strip(), quoted, origin).checked();
        } catch (IllegalArgumentException unresolved) {
            throw refuse("free of placeholders that have no value");
        }
    }

    /** Refuses what the syntax of a properties file has garbled. */
    private Property checked() {
        if (text.matches("(?s).*\\s#.*")) {
            throw refuse("free of comments, which become part of the value; give the comment a line of its own");
        }
        String asUtf8 = new String(text.getBytes(ISO_8859_1), UTF_8);
        if (asUtf8.length() < text.length()
                && asUtf8.indexOf('\uFFFD') < 0
                && ISO_8859_1.newEncoder().canEncode(text)) {
            throw refuse("written with \\u escapes or in YAML, since Spring reads a properties file as ISO 8859-1");
        }
        return this;
    }

    String asName() {
        if (!quoted) {
            throw refuse("in quotes, since YAML may have changed its spelling");
        }
        if (text.startsWith("\"") || text.startsWith("'")) {
            throw refuse("without quotes, which would become part of it");
        }
        return text;
    }

    boolean asBoolean() {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw refuse("true or false");
        };
    }

    List<String> asList() {
        return Pattern.compile("[,\\s]+")
                .splitAsStream(text)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** A bare number is refused: Spring would take it for milliseconds, and most people for seconds. */
    Duration asDuration() {
        try {
            Duration duration = DurationStyle.detectAndParse(text.replace(" ", ""));
            if (!text.matches("[+\\d ]+") && duration.compareTo(LONGEST) <= 0 && duration.toMillis() > 0) {
                return duration;
            }
        } catch (IllegalArgumentException malformed) {
            // Refused below.
        }
        throw refuse("a time from 1ms to 3650d with its unit, such as 30s, 10m or PT1H");
    }

    /** Takes Spring's units and the library's, which are all powers of 1,024. */
    long asBytes(long least, String leastText) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            String unit = size.group(2);
            int shift = unit == null ? 0 : 10 * (1 + "kmgt".indexOf(unit.toLowerCase(Locale.ROOT)));
            long count = Long.parseLong(size.group(1));
            if (count <= 1L << (40 - shift) && count << shift >= least) {
                return count << shift;
            }
        }
        throw refuse("a size from " + leastText + " to 1TB, such as 512MB or 2GB");
    }

    PgasException refuse(String expected) {
        return new PgasException(name + " (" + origin + ") is '" + text + "', but must be " + expected);
    }
}
