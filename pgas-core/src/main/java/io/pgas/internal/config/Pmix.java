package io.pgas.internal.config;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgas.PgasException;
import io.pgas.internal.linux.Syscalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks a PMIx launcher for the job's size, which it puts in no variable. PMIx's wire protocol is private, so this calls its library. */
final class Pmix {
    private static final String LIBRARY = "libpmix.so";

    /** A {@code pmix_proc_t} is a namespace of this length and a rank. */
    private static final int NAMESPACE_BYTES = 256;

    private static final int RANK_WILDCARD = -2;

    /** A {@code pmix_value_t} is a type and, at this offset, its datum. */
    private static final int DATUM_OFFSET = 8;

    private Pmix() {}

    @SuppressWarnings("restricted")
    static String jobSize(Stream<ProcessHandle> ancestors) {
        Syscalls.requireSupportedSystem();
        // The launcher's own copy fits its server, and is often on no search path.
        String file = ancestors.flatMap(Pmix::librariesOf).findFirst().orElse(LIBRARY + ".2");
        try (Arena arena = Arena.ofConfined()) {
            SymbolLookup library = SymbolLookup.libraryLookup(file, Arena.global());
            MemorySegment process = arena.allocate(NAMESPACE_BYTES + Integer.BYTES, Integer.BYTES);
            MemorySegment value = arena.allocate(ADDRESS);
            call(library, "PMIx_Init", process, NULL, 0L);
            try {
                process.set(JAVA_INT, NAMESPACE_BYTES, RANK_WILDCARD);
                call(library, "PMIx_Get", process, arena.allocateFrom("pmix.job.size"), NULL, 0L, value);
                return Integer.toString(value.get(ADDRESS, 0)
                        .reinterpret(DATUM_OFFSET + Integer.BYTES)
                        .get(JAVA_INT, DATUM_OFFSET));
            } finally {
                call(library, "PMIx_Finalize", NULL, 0L);
            }
        } catch (IllegalArgumentException unloadable) {
            throw unanswered("cannot load " + file, unloadable);
        }
    }

    private static Stream<String> librariesOf(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/maps"), ISO_8859_1).stream()
                    .filter(mapping -> mapping.contains("/" + LIBRARY))
                    .map(mapping -> mapping.substring(mapping.indexOf('/')))
                    // In a container the launcher's files may be out of sight.
                    .filter(file -> Files.exists(Path.of(file)));
        } catch (IOException anotherUsers) {
            return Stream.empty();
        }
    }

    /** Calls a function that takes pointers and sizes, and returns a status. */
    @SuppressWarnings("restricted")
    private static void call(SymbolLookup library, String function, Object... arguments) {
        MemoryLayout[] layouts = Arrays.stream(arguments)
                .map(argument -> argument instanceof Long ? JAVA_LONG : ADDRESS)
                .toArray(MemoryLayout[]::new);
        int status;
        try {
            status = (int) Linker.nativeLinker()
                    .downcallHandle(library.findOrThrow(function), FunctionDescriptor.of(JAVA_INT, layouts))
                    .invokeWithArguments(arguments);
        } catch (Throwable failure) {
            throw unanswered("cannot call " + function, failure);
        }
        if (status != 0) {
            throw unanswered(function + " returned " + status, null);
        }
    }

    private static PgasException unanswered(String reason, @Nullable Throwable cause) {
        return new PgasException(
                "the launcher that set PMIX_RANK does not tell the size of the job (" + reason + "); set PGAS_SIZE",
                cause);
    }
}
