package io.pgas.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Halts the members of services that a program has not closed when its JVM shuts down, so that their heaps get sealed.
 *
 * <p>That must come after the program's own shutdown hooks, which may still use them, but the JDK runs all hooks at once and has no
 * public way to run later. When they have ended, it enters the monitor of the class that deletes files on exit. So this hook leaves
 * two threads behind. A <i>holder</i> keeps that monitor while any halter lives. A <i>halter</i> does the work once the shutdown is
 * blocked there. Halters are found by name, so one holder serves the copies of this class in all class loaders.
 *
 * <p>Nothing waits for ever: the holder steps aside for a hook that needs the monitor. Should the shutdown get past in that moment,
 * the heaps are left as a kill leaves them.
 */
final class ExitHook extends Thread {
    private static final String LAST_STAGE = "java.io.DeleteOnExitHook";

    private static final String HALTER = "pgas-exit-halter";
    private static final long POLL_MILLIS = 2;

    /** A virtual thread that needs the monitor cannot be seen, so the holder also steps aside after this many polls. */
    private static final int MOST_POLLS = 1000;

    // Guarded by the map's monitor.
    private static final Map<Member, RunningRank> OPEN = new LinkedHashMap<>();
    private static @Nullable ExitHook registered;

    private volatile Thread shuttingDown = this;
    private volatile boolean holding;

    private ExitHook() {
        super(null, null, "pgas-exit-hook", 0, false);
    }

    static void add(Member member, RunningRank running) {
        synchronized (OPEN) {
            OPEN.put(member, running);
            if (registered == null) {
                ExitHook hook = new ExitHook();
                registered = hook;
                unlessShuttingDown(() -> Runtime.getRuntime().addShutdownHook(hook));
            }
        }
    }

    /** The hook goes with the last member, or it would keep an undeployed application's classes loaded. */
    static void remove(Member member) {
        synchronized (OPEN) {
            ExitHook hook = registered;
            if (OPEN.remove(member) != null && OPEN.isEmpty() && hook != null) {
                registered = null;
                unlessShuttingDown(() -> Runtime.getRuntime().removeShutdownHook(hook));
            }
        }
    }

    /** The thread that starts the hooks is the one that goes on after them. */
    @Override
    public void start() {
        shuttingDown = Thread.currentThread();
        super.start();
    }

    @Override
    public void run() {
        Class<?> lastStage;
        try {
            lastStage = Class.forName(LAST_STAGE);
        } catch (ClassNotFoundException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot seal heaps at exit; call close() first", failure);
            return;
        }
        Thread.ofPlatform().name(HALTER).daemon().start(this::haltAfterTheHooks);
        Thread holder = Thread.ofPlatform().name("pgas-exit-holder").daemon().start(() -> hold(lastStage));
        // A holder that is blocked is next in line, ahead of the shutdown.
        while (!holding && holder.isAlive() && holder.getState() != State.BLOCKED) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
    }

    private void haltAfterTheHooks() {
        while (!members().isEmpty() && !isInLastStage(shuttingDown.getStackTrace(), "runHooks")) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
        members().forEach(RunningRank::handOverAndHalt);
    }

    private void hold(Class<?> lastStage) {
        synchronized (lastStage) {
            holding = true;
            try {
                for (int polls = 1; ; polls++) {
                    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
                    if (stacks.keySet().stream()
                            .noneMatch(thread -> thread.getName().equals(HALTER))) {
                        return;
                    }
                    boolean wanted = polls % MOST_POLLS == 0
                            || stacks.values().stream().anyMatch(stack -> isInLastStage(stack, "add"));
                    if (wanted && !isInLastStage(shuttingDown.getStackTrace(), "runHooks")) {
                        lastStage.wait(1);
                    }
                    Thread.sleep(POLL_MILLIS);
                }
            } catch (InterruptedException _) {
                // The shutdown goes on.
            }
        }
    }

    private static boolean isInLastStage(StackTraceElement[] stack, String method) {
        return stack.length > 0
                && stack[0].getClassName().equals(LAST_STAGE)
                && stack[0].getMethodName().equals(method);
    }

    private static List<RunningRank> members() {
        synchronized (OPEN) {
            return List.copyOf(OPEN.values());
        }
    }

    private static void unlessShuttingDown(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException shuttingDown) {
            // The hooks are fixed by now.
        }
    }
}
