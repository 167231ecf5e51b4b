package io.pgas.cli.internal.program;

import io.pgas.internal.linux.Syscalls;

/** Has the kernel kill this process when its parent dies. Unlike a watching thread, that works while it is stopped. */
final class ParentDeath {
    private ParentDeath() {}

    /** The request lasts as long as the calling thread, and the main thread lasts as long as the JVM. */
    static void dieWith(long parent) {
        if (Syscalls.dieWithParent() != parent) {
            // It died before the request.
            Runtime.getRuntime().halt(1);
        }
    }
}
