package io.pgas.cli.internal.program;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.pgas.PgasException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Has the kernel kill this process when its parent dies. Unlike a watching thread, that works while it is stopped. */
public final class ParentDeath {
    private static final int PR_SET_PDEATHSIG = 1;
    private static final int SIGKILL = 9;

    private ParentDeath() {}

    /** The request lasts as long as the calling thread, and the main thread lasts as long as the JVM. */
    @SuppressWarnings("restricted") // The command passes --enable-native-access.
    public static void dieWith(long parent) {
        Linker linker = Linker.nativeLinker();
        MethodHandle prctl = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("prctl"),
                FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG),
                Linker.Option.firstVariadicArg(1));
        try {
            prctl.invokeExact(PR_SET_PDEATHSIG, (long) SIGKILL);
        } catch (Throwable failure) {
            throw new PgasException("cannot tie this rank's life to the launcher's", failure);
        }
        ProcessHandle current = ProcessHandle.current().parent().orElse(null);
        if (current == null || current.pid() != parent) {
            // It died before the request.
            Runtime.getRuntime().halt(1);
        }
    }
}
