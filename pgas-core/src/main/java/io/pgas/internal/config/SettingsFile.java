package io.pgas.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgas.PgasException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads settings from a properties file in UTF-8. A key is a variable's name in any case, with dots or dashes if need be. */
public final class SettingsFile {
    private static final int MOST_BYTES = 1 << 20;
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private SettingsFile() {}

    /** Returns the settings that a file gives. An empty value counts as unset; an unknown or repeated key is an error. */
    public static Map<Setting, String> read(Path file) {
        Map<Setting, String> values = new EnumMap<>(Setting.class);
        Set<Setting> seen = EnumSet.noneOf(Setting.class);
        for (Map.Entry<String, String> entry : entries(file)) {
            Setting setting = setting(file, entry.getKey());
            if (!seen.add(setting)) {
                throw new PgasException(file + " sets " + entry.getKey() + " twice; remove one");
            }
            if (entry.getValue().matches(".*\\s#.*")) {
                throw new PgasException(file + " has a comment after the value of " + entry.getKey()
                        + ", which would become part of it; give the comment a line of its own");
            }
            if (!entry.getValue().isBlank()) {
                values.put(setting, entry.getValue().strip());
            }
        }
        return values;
    }

    private static Setting setting(Path file, String key) {
        String name = key.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
        for (Setting setting : Setting.values()) {
            if (name.equals(setting.name()) || name.equals(setting.variable())) {
                return setting;
            }
        }
        throw new PgasException("'" + key + "' in " + file + " is not a setting; remove it, or use one of "
                + Arrays.stream(Setting.values())
                        .map(setting -> "pgas."
                                + setting.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .toList());
    }

    private static List<Map.Entry<String, String>> entries(Path file) {
        List<Map.Entry<String, String>> entries = new ArrayList<>();
        // Properties itself would let the later of two equal keys win in silence.
        Properties collector = new Properties() {
            private static final long serialVersionUID = 1;

            @Override
            public synchronized @Nullable Object put(Object key, Object value) {
                entries.add(Map.entry(key.toString(), value.toString()));
                return null;
            }
        };
        try (InputStream stream = Files.newInputStream(file)) {
            byte[] bytes = stream.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw unreadable(file, "it is longer than " + MOST_BYTES + " bytes", null);
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            collector.load(new StringReader(text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text));
            return entries;
        } catch (CharacterCodingException failure) {
            throw unreadable(file, "it is not in UTF-8", failure);
        } catch (NoSuchFileException failure) {
            throw unreadable(file, "there is no such file", failure);
        } catch (AccessDeniedException failure) {
            throw unreadable(file, "permission denied", failure);
        } catch (IOException | IllegalArgumentException failure) {
            throw unreadable(file, String.valueOf(failure.getMessage()), failure);
        }
    }

    private static PgasException unreadable(Path file, String reason, @Nullable Exception cause) {
        return new PgasException(
                "cannot read settings from " + file + ": " + reason + "; give a properties file in UTF-8", cause);
    }
}
