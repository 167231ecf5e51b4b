package io.pgas.internal.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The file systems that this process sees. The JDK's {@code FileStore} will not do: of two mounts on one directory, such as
 * NFS over its automounter, it names the hidden one.
 */
public final class Mounts {
    /** Those whose files several hosts can open, each with a page cache of its own. */
    private static final Set<String> NETWORK_TYPES = Set.of(
            "nfs",
            "nfs4",
            "cifs",
            "smb3",
            "afs",
            "coda",
            "ceph",
            "lustre",
            "gpfs",
            "beegfs",
            "panfs",
            "pvfs2",
            "wekafs",
            "gfs2",
            "ocfs2",
            "fuse.glusterfs",
            "fuse.ceph",
            "fuse.ceph-fuse",
            "fuse.daos",
            "fuse.juicefs",
            "fuse.mfs",
            "fuse.quobyte",
            "fuse.sshfs",
            "fuse.s3fs",
            "fuse.gcsfuse",
            "fuse.rclone");

    /**
     * A line of {@code mountinfo}.
     *
     * @param root the directory of the file system that is mounted at {@code point}
     */
    record Mount(String device, String root, String point, String type, List<String> options) {}

    private final Path systemRoot;
    private final List<Mount> mounts = new ArrayList<>();

    /** Reads the table under {@code systemRoot}, which is {@code /} outside tests. */
    public Mounts(Path systemRoot) throws IOException {
        this.systemRoot = systemRoot;
        for (String line : Files.readAllLines(systemRoot.resolve("proc/self/mountinfo"), ISO_8859_1)) {
            List<String> fields = List.of(line.split(" ", -1));
            int separator = fields.indexOf("-");
            mounts.add(new Mount(
                    fields.get(2),
                    fields.get(3),
                    fields.get(4),
                    fields.get(separator + 1),
                    List.of(fields.getLast().split(",", -1))));
        }
    }

    public static Mounts ofThisProcess() throws IOException {
        return new Mounts(Path.of("/"));
    }

    /** Returns the type of the file system that holds a path, or would once it was made; empty if it is not listed. */
    public String typeAt(Path path) throws IOException {
        Path existing = path.toAbsolutePath();
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        // The C library's packing of a major and a minor number.
        long packed = (long) Files.getAttribute(existing, "unix:dev");
        String device = ((packed >>> 8) & 0xFFF) + ":" + ((packed & 0xFF) | ((packed >>> 12) & 0xFFF00));
        for (Mount mount : mounts) {
            if (mount.device.equals(device)) {
                return mount.type;
            }
        }
        return "";
    }

    public static boolean isNetwork(String type) {
        return NETWORK_TYPES.contains(type);
    }

    /** Tells whether a type's files live in memory, which the kernel cannot take back as it does a disk's cache. */
    public static boolean isMemory(String type) {
        return type.equals("tmpfs");
    }

    List<Mount> all() {
        return mounts;
    }

    /** Returns where an absolute path of the system is. */
    Path resolve(String path) {
        return systemRoot.resolve(path.substring(1));
    }
}
