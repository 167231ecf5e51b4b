package io.pgas.cli.internal.program;

import io.pgas.PgasException;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Objects;

/** The main class of a rank's JVM. Its arguments are the program's name and then the program's own. */
public final class RankMain {
    /** The system property that holds the process id of a launcher which this rank must not outlive. */
    public static final String LAUNCHER_PROPERTY = "io.pgas.cli.launcher";

    private RankMain() {}

    /** Runs the program. If it throws, the JVM exits though other threads run, so that the job ends. */
    public static void main(String[] arguments) {
        Long launcher = Long.getLong(LAUNCHER_PROPERTY);
        if (launcher != null) {
            ParentDeath.dieWith(launcher);
        }
        try {
            MainMethod.of(arguments[0], ClassLoader.getSystemClassLoader())
                    .invoke(Arrays.copyOfRange(arguments, 1, arguments.length));
        } catch (PgasException noProgram) {
            System.err.println("pgas: " + noProgram.getMessage());
            System.exit(1);
        } catch (InvocationTargetException wrapper) {
            exitAfter(Objects.requireNonNullElse(wrapper.getCause(), wrapper));
        } catch (ReflectiveOperationException | LinkageError failure) {
            exitAfter(failure);
        }
    }

    private static void exitAfter(Throwable failure) {
        Thread thread = Thread.currentThread();
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        } finally {
            System.exit(1);
        }
    }
}
