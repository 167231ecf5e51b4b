package io.pgas.internal.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pgas.internal.linux.Mounts.Mount;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A control group, of version 1 or 2, that limits this process's memory: its own, or one above it. */
public record MemoryCgroup(Path directory, boolean isVersion1) {
    /** Version 1 spells "no limit" as a number just below 2^63. */
    private static final long NO_LIMIT = 1L << 62;

    /**
     * The group's limit, and what counts against it that the kernel cannot drop.
     *
     * @param shared files in memory, such as heaps
     * @param other the processes' own memory, and the kernel's
     */
    public record Usage(long limit, long shared, long other) {}

    /** Returns every group that has a limit, from this process's own up to the highest that it can see. */
    public static List<MemoryCgroup> limiting(Mounts mounts) throws IOException {
        List<MemoryCgroup> groups = new ArrayList<>();
        Path membership = mounts.resolve("/proc/self/cgroup");
        for (String line : Files.exists(membership) ? Files.readAllLines(membership, ISO_8859_1) : List.<String>of()) {
            String[] fields = line.split(":", 3);
            boolean isVersion1 = List.of(fields[1].split(",", -1)).contains("memory");
            if (isVersion1 || fields[1].isEmpty()) {
                addLimiting(mounts, fields[2], isVersion1, groups);
            }
        }
        return groups;
    }

    public Usage usage() throws IOException {
        Map<String, Long> counts = counts();
        String prefix = isVersion1 ? "total_" : "";
        long droppable = counts.getOrDefault(prefix + "active_file", 0L)
                + counts.getOrDefault(prefix + "inactive_file", 0L)
                + (isVersion1 ? kernelBytes() : counts.getOrDefault("slab_reclaimable", 0L));
        long shared = counts.getOrDefault(prefix + "shmem", 0L);
        long all = number(isVersion1 ? "memory.usage_in_bytes" : "memory.current");
        return new Usage(limit(), shared, Math.max(0, all - droppable - shared));
    }

    /** Counts the processes in this group, and in those below it, that run a JVM. */
    public int countJvms(Mounts mounts) {
        return countJvms(mounts, directory);
    }

    /** Tells whether this JVM's collector keeps the Java heap in a file in memory, as ZGC does, so that it counts as shared. */
    public static boolean isJavaHeapShared(Mounts mounts) {
        return linesOrNone(mounts.resolve("/proc/self/maps")).stream()
                .anyMatch(mapping -> mapping.contains("/memfd:java_heap"));
    }

    private static int countJvms(Mounts mounts, Path group) {
        int jvms = 0;
        for (String process : linesOrNone(group.resolve("cgroup.procs"))) {
            jvms += linesOrNone(mounts.resolve("/proc/" + process + "/comm")).contains("java") ? 1 : 0;
        }
        File[] children = group.toFile().listFiles(File::isDirectory);
        for (int index = 0; children != null && index < children.length; index++) {
            jvms += countJvms(mounts, children[index].toPath());
        }
        return jvms;
    }

    /** Processes and groups come and go while they are counted. */
    private static List<String> linesOrNone(Path file) {
        try {
            return Files.readAllLines(file, ISO_8859_1);
        } catch (IOException gone) {
            return List.of();
        }
    }

    private static void addLimiting(Mounts mounts, String name, boolean isVersion1, List<MemoryCgroup> groups)
            throws IOException {
        // The last mount hides the earlier ones. A container's shows only its own part of the tree.
        for (Mount mount : mounts.all().reversed()) {
            boolean isHierarchy = isVersion1
                    ? mount.type().equals("cgroup") && mount.options().contains("memory")
                    : mount.type().equals("cgroup2");
            if (isHierarchy && Path.of(name).startsWith(mount.root())) {
                Path top = mounts.resolve(mount.point());
                Path level = top.resolve(Path.of(mount.root()).relativize(Path.of(name)))
                        .normalize();
                for (; level != null && level.startsWith(top); level = level.getParent()) {
                    MemoryCgroup group = new MemoryCgroup(level, isVersion1);
                    if (group.limit() < NO_LIMIT) {
                        groups.add(group);
                    }
                }
                return;
            }
        }
    }

    /** Above {@code memory.high} a group is slowed to a halt. Version 1 also tells of limits on groups that are out of sight. */
    private long limit() throws IOException {
        if (!isVersion1) {
            return Math.min(number("memory.max"), number("memory.high"));
        }
        return Math.min(number("memory.limit_in_bytes"), counts().getOrDefault("hierarchical_memory_limit", NO_LIMIT));
    }

    /** Version 1 does not say how much of the kernel's memory can be dropped. Where it is large, it is caches of names and inodes. */
    private long kernelBytes() {
        return linesOrNone(directory.resolve("memory.kmem.usage_in_bytes")).stream()
                .mapToLong(Long::parseLong)
                .sum();
    }

    private Map<String, Long> counts() {
        Map<String, Long> counts = new HashMap<>();
        for (String line : linesOrNone(directory.resolve("memory.stat"))) {
            int space = line.indexOf(' ');
            counts.put(line.substring(0, space), Long.parseUnsignedLong(line.substring(space + 1)));
        }
        return counts;
    }

    /** A group whose parent has not enabled the controller has no such file. */
    private long number(String name) throws IOException {
        Path file = directory.resolve(name);
        String text = Files.exists(file) ? Files.readString(file, ISO_8859_1).strip() : "max";
        return text.equals("max") ? NO_LIMIT : Long.parseLong(text);
    }
}
