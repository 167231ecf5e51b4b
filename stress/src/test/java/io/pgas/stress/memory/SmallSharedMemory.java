package io.pgas.stress.memory;

import io.pgas.testing.Child;
import io.pgas.testing.Needs;
import io.pgas.testing.Program;
import java.io.File;
import java.nio.file.Path;
import java.util.List;

/** A private mount namespace with a small /dev/shm of its own, as a container has. It goes with its last process. */
final class SmallSharedMemory implements AutoCloseable {
    private final Child holder;

    SmallSharedMemory(int mebibytes) {
        Needs.root();
        Needs.programs("nsenter");
        String script = "mount -t tmpfs -o size=" + mebibytes + "m none /dev/shm && echo mounted && exec cat";
        holder = Child.start("namespace", Child.builder(List.of("unshare", "--mount", "sh", "-c", script)));
        holder.awaitLine("mounted");
    }

    /** Makes a program run in the namespace, with the default directory for its heaps. */
    Program admit(Program program) {
        return program.without("PGAS_DIR").prefix(entering());
    }

    /** Takes up all the room that is left. */
    void fill() {
        Child.run(List.of(
                "sh",
                "-c",
                "! cat /dev/zero >\"$0\"",
                directory().resolve("filler").toString()));
    }

    /** Returns the names of the files in it. */
    List<String> names() {
        return List.of(new File(directory().toString()).list());
    }

    @Override
    public void close() {
        holder.close();
    }

    private List<String> entering() {
        return List.of("nsenter", "--mount", "--target", Long.toString(holder.pid()), "--wd");
    }

    /** Returns a name for it that processes outside the namespace can use. */
    Path directory() {
        return Path.of("/proc/" + holder.pid() + "/root/dev/shm");
    }
}
