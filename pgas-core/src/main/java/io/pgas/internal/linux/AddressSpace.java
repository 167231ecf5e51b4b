package io.pgas.internal.linux;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** How many more addresses this process may map under its limit, which {@code ulimit -v} sets. */
public final class AddressSpace {
    private static final String LIMIT = "Max address space";
    private static final String IN_USE = "VmSize:";

    private AddressSpace() {}

    /** Returns {@link Long#MAX_VALUE} if there is no limit. */
    public static long freeBytes() {
        String limit = firstWordAfter("/proc/self/limits", LIMIT);
        return limit.equals("unlimited")
                ? Long.MAX_VALUE
                : Math.max(
                        0, Long.parseLong(limit) - (Long.parseLong(firstWordAfter("/proc/self/status", IN_USE)) << 10));
    }

    private static String firstWordAfter(String file, String label) {
        try {
            String text = Files.readString(Path.of(file), StandardCharsets.ISO_8859_1);
            String rest = text.substring(text.indexOf(label) + label.length()).stripLeading();
            return rest.substring(0, rest.indexOf(' '));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
