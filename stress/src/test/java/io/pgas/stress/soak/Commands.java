package io.pgas.stress.soak;

import io.pgas.Pgas;

/** A member's side of {@link Hosts#ask} and {@link Hosts#assertNoneBroke}. */
public final class Commands {
    private static final int BROKEN = 70;

    /** Carries out a command, and returns the answer as one line. */
    @FunctionalInterface
    public interface Handler {
        String obey(String command) throws InterruptedException;
    }

    private Commands() {}

    /** Has an exception on any thread end this process, with a status that no signal gives. */
    public static void haltOnAnyFailure() {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(BROKEN);
        });
    }

    /** Closes a member on SIGTERM, which may have come while it joined. */
    public static void closeAtExit(Pgas pgas) {
        try {
            Runtime.getRuntime().addShutdownHook(Thread.ofPlatform().unstarted(pgas::close));
        } catch (IllegalStateException exiting) {
            pgas.close();
        }
    }

    /** Answers each line of the input, until that ends. */
    public static void serve(Handler handler) throws InterruptedException {
        IO.println("joined");
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            IO.println("answer " + handler.obey(line));
        }
    }
}
