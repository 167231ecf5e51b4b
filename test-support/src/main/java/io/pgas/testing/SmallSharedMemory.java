package io.pgas.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.List;

/** A private mount namespace with a small /dev/shm of its own, as a container has. It goes with its last process. */
public final class SmallSharedMemory implements AutoCloseable {
    private final Child holder;

    public SmallSharedMemory(int mebibytes) {
        Needs.root();
        Needs.programs("nsenter");
        String script = "mount -t tmpfs -o size=" + mebibytes + "m none /dev/shm && echo mounted && exec cat";
        holder = Child.start("namespace", Child.builder(List.of("unshare", "--mount", "sh", "-c", script)));
        holder.awaitLine("mounted");
    }

    /** Makes a program run in the namespace, with the default directory for its heaps. */
    public Program admit(Program program) {
        return program.without("PGAS_DIR").prefix(entering());
    }

    /** Takes up all the room that is left. */
    public void fill() {
        Child.run(List.of(
                "sh",
                "-c",
                "! cat /dev/zero >\"$0\"",
                directory().resolve("filler").toString()));
    }

    /** Returns the names of the files in it. */
    public List<String> names() {
        return List.of(new File(directory().toString()).list());
    }

    @Override
    public void close() {
        holder.close();
    }

    /** Returns what goes before a command that is to run in the namespace. */
    public List<String> entering() {
        return List.of("nsenter", "--mount", "--target", Long.toString(holder.pid()), "--wd");
    }

    /** Returns a name for it that processes outside the namespace can use. */
    public Path directory() {
        return Path.of("/proc/" + holder.pid() + "/root/dev/shm");
    }
}
