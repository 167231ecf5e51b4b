package io.pgas.internal.linux;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files of {@code /proc} and {@code /sys} that a test makes up, in a directory. */
public record FakeSystem(Path root) {
    /** Says that the directory's own file system has that type, and adds other lines to the table of mounts. */
    public void mount(String type, String... others) throws IOException {
        long packed = (long) Files.getAttribute(root, "unix:dev");
        long minor = (packed & 0xFF) | (packed >>> 20) << 8;
        write(
                "proc/self/mountinfo",
                "1 0 9:9 / /data rw - autofs systemd-1 rw\n2 1 " + ((packed >>> 8) & 0xFFF) + ":" + minor
                        + " / /data rw,relatime master:1 - " + type + " source rw\n" + String.join("\n", others));
    }

    public void write(String name, String text) throws IOException {
        Path file = root.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text.strip() + "\n");
    }

    public Mounts mounts() throws IOException {
        return new Mounts(root);
    }
}
