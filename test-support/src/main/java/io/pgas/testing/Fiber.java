package io.pgas.testing;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * A simulated thread, so that production code which blocks can run unchanged on the simulator's one thread. It is the JDK's own
 * continuation, which no public API lets us schedule; handing over between real threads would cost more than all the rest.
 */
public final class Fiber {
    private static final MethodHandle CREATE;
    private static final MethodHandle RUN;
    private static final MethodHandle YIELD;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            Class<?> continuation = Class.forName("jdk.internal.vm.Continuation");
            Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
            Object scope = scopeType.getConstructor(String.class).newInstance("simulation");
            CREATE = lookup.findConstructor(continuation, methodType(void.class, scopeType, Runnable.class))
                    .bindTo(scope)
                    .asType(methodType(Object.class, Runnable.class));
            RUN = lookup.findVirtual(continuation, "run", methodType(void.class))
                    .asType(methodType(void.class, Object.class));
            YIELD = lookup.findStatic(continuation, "yield", methodType(boolean.class, scopeType))
                    .bindTo(scope)
                    .asType(methodType(void.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(
                    "the simulator needs --add-opens java.base/jdk.internal.vm=ALL-UNNAMED", failure);
        }
    }

    private final Object continuation;

    public Fiber(Runnable body) {
        try {
            continuation = (Object) CREATE.invokeExact(body);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    /** Runs the body until it ends or suspends itself, and throws what it throws. */
    public void resume() {
        try {
            RUN.invokeExact(continuation);
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    public static void suspend() {
        try {
            YIELD.invokeExact();
        } catch (Throwable failure) {
            throw unchecked(failure);
        }
    }

    private static RuntimeException unchecked(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException exception ? exception : new IllegalStateException(failure);
    }
}
