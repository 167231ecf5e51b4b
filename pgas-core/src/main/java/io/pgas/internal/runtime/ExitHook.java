package io.pgas.internal.runtime;

import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Halts the members of services that a program has not closed when its JVM shuts down, so that their heaps get sealed.
 *
 * <p>That must come after the program's own shutdown hooks, which may still use them, and the JDK runs all hooks at once. But when
 * they have ended, it goes on to the files that are to be deleted on exit, under the monitor of the class that lists them. So this
 * hook leaves a thread behind that holds that monitor, and does its work once the shutdown has come to wait for it. If the shutdown
 * should get past, the heaps are left as a kill leaves them.
 */
final class ExitHook extends Thread {
    private static final String LAST_STAGE = "java.io.DeleteOnExitHook";

    /** Another hook needs the monitor if it calls {@link java.io.File#deleteOnExit}, so it is let go for a moment this often. */
    private static final long LONGEST_HOLD_NANOS = TimeUnit.SECONDS.toNanos(5);

    // Guarded by the map's monitor. There is one hook for all, since only one thread can hold the shutdown up.
    private static final Map<Member, RunningRank> OPEN = new LinkedHashMap<>();
    private static @Nullable ExitHook registered;

    private volatile Thread shuttingDown = this;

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
        CompletableFuture<Boolean> holding = new CompletableFuture<>();
        Thread.ofPlatform().name("pgas-exit").daemon().start(() -> haltAfterTheHooks(holding));
        // Another copy of this class, from another class loader, may have the monitor.
        holding.completeOnTimeout(false, LONGEST_HOLD_NANOS, TimeUnit.NANOSECONDS)
                .join();
    }

    private void haltAfterTheHooks(CompletableFuture<Boolean> holding) {
        try {
            Class<?> lastStage = Class.forName(LAST_STAGE);
            synchronized (lastStage) {
                holding.complete(true);
                awaitLastStage(lastStage);
                members().forEach(RunningRank::halt);
            }
        } catch (ClassNotFoundException | InterruptedException failure) {
            System.getLogger("io.pgas").log(Level.WARNING, "cannot seal heaps at exit; call close() first", failure);
            holding.complete(false);
        }
    }

    private void awaitLastStage(Class<?> lastStage) throws InterruptedException {
        long heldSince = System.nanoTime();
        while (!members().isEmpty() && !hasReachedLastStage()) {
            if (System.nanoTime() - heldSince > LONGEST_HOLD_NANOS) {
                lastStage.wait(1);
                heldSince = System.nanoTime();
            }
            Thread.sleep(1);
        }
    }

    private boolean hasReachedLastStage() {
        if (shuttingDown.getState() != State.BLOCKED) {
            return false;
        }
        StackTraceElement[] stack = shuttingDown.getStackTrace();
        return stack.length > 0 && stack[0].getClassName().equals(LAST_STAGE);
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
