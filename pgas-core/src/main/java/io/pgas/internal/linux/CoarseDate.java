package io.pgas.internal.linux;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** The date as of the kernel's last tick. Reading it is one load from the kernel's shared page. */
public final class CoarseDate {
    @SuppressWarnings("restricted")
    private static final MethodHandle TIME = Linker.nativeLinker()
            .downcallHandle(
                    Linker.nativeLinker().defaultLookup().findOrThrow("time"),
                    FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG),
                    Linker.Option.critical(false));

    private CoarseDate() {}

    public static long seconds() {
        try {
            return (long) TIME.invokeExact(0L);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }
}
