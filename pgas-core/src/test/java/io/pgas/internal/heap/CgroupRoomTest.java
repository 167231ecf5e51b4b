package io.pgas.internal.heap;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.pgas.OutOfGlobalMemoryException;
import io.pgas.internal.linux.FakeSystem;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CgroupRoomTest {
    private static final long MIB = 1 << 20;
    private static final long UNLIMITED = 1L << 40;

    /** With the collector's share and the JVM's own needs, 306 MiB. */
    private static final long JAVA_HEAP = 200 * MIB;

    private Path heaps;
    private FakeSystem system;

    @BeforeEach
    void makeSystem(@TempDir Path root) {
        heaps = root;
        system = new FakeSystem(root);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void theDefaultLimitIsTheTightestOfTheNestedGroupsLessRoomForTheJvm(int version) throws IOException {
        enter(version, "tmpfs", "/", "/job/step/task");
        group(version, "job", 4096, 0, 0);
        group(version, "job/step", 1024, 0, 0);
        group(version, "job/step/task", -1, 0, 0);
        assertEquals((1024 - 306) * MIB, room().limit(UNLIMITED));
        assertEquals(64 * MIB, room().limit(64 * MIB));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aContainerThatSeesOnlyItsOwnGroupIsLimitedByIt(int version) throws IOException {
        enter(version, "tmpfs", "/pods/one", "/pods/one");
        group(version, "", 512, 0, 0);
        assertEquals((512 - 306) * MIB, room().limit(UNLIMITED));
    }

    @Test
    void aLimitAboveWhatAContainerSeesCountsInVersion1() throws IOException {
        enter(1, "tmpfs", "/pods/one", "/pods/one");
        group(1, "", -1, 0, 0);
        system.write("sys/fs/cgroup/memory.stat", "hierarchical_memory_limit " + 512 * MIB);
        assertEquals((512 - 306) * MIB, room().limit(UNLIMITED));
    }

    @Test
    void aGroupThatThrottlesCountsAsLimited() throws IOException {
        enter(2, "tmpfs", "/", "/unit");
        group(2, "unit", -1, 0, 0);
        system.write("sys/fs/cgroup/unit/memory.high", Long.toString(512 * MIB));
        assertEquals((512 - 306) * MIB, room().limit(UNLIMITED));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void nothingIsLimitedOnADiskOrWithoutALimit(int version) throws IOException {
        enter(version, "tmpfs", "/", "/job");
        group(version, "job", -1, 0, 0);
        assertEquals(UNLIMITED, room().limit(UNLIMITED));
        enter(version, "ext4", "/", "/job");
        group(version, "job", 512, 500, 0);
        assertEquals(UNLIMITED, room().limit(UNLIMITED));
        room().admit(UNLIMITED, true);
    }

    @Test
    void aJavaHeapAsLargeAsTheGroupStillLeavesAnEighth() throws IOException {
        enter(2, "tmpfs", "/", "/");
        group(2, "", 512, 0, 0);
        assertEquals(64 * MIB, new CgroupRoom(system.mounts(), heaps, 512 * MIB, () -> 0).limit(UNLIMITED));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void ranksInOneGroupShareItsRoomAndEachJvmKeepsItsOwn(int version) throws IOException {
        enter(version, "tmpfs", "/", "/job/a");
        group(version, "job", 2048, 1000, 100);
        group(version, "job/a", -1, 0, 0);
        runs("job/a", 1, "java");
        assertRoom(2048 - 1000 - 306, true);
        runs("job/b", 2, "java");
        runs("job/c", 3, "java");
        runs("job/d", 4, "bash");
        assertRoom(2048 - 1000 - 3 * 306, true);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aLimitOfTheOperatorsStillStopsShortOfWhatTheProcessesHold(int version) throws IOException {
        enter(version, "tmpfs", "/", "/job");
        group(version, "job", 1024, 500, 100);
        assertRoom(1024 - 500 - 100 - 32 - 16, false);
        group(version, "job", 1024, 500, 400);
        assertRoom(1024 - 500 - 400 - 32 - 16, true);
    }

    @Test
    void aJavaHeapInSharedMemoryIsNotCountedTwice() throws IOException {
        enter(2, "tmpfs", "/", "/job");
        group(2, "job", 512, 200, 40);
        system.write("proc/self/maps", "40000000000-4000c800000 rw-s 00000000 00:01 7 /memfd:java_heap (deleted)");
        assertRoom(512 - 306, true);
    }

    @Test
    void theKernelsCachesDoNotCountInVersion1() throws IOException {
        enter(1, "tmpfs", "/", "/job");
        group(1, "job", 1024, 0, 100 + 800);
        system.write("sys/fs/cgroup/job/memory.kmem.usage_in_bytes", Long.toString(800 * MIB));
        assertRoom(1024 - 306, true);
    }

    private void assertRoom(long mebibytes, boolean sparesJvms) throws IOException {
        assertEquals(mebibytes * MIB, room().room(sparesJvms));
        room().admit(mebibytes * MIB, sparesJvms);
        String message = assertThrows(
                        OutOfGlobalMemoryException.class, () -> room().admit(mebibytes * MIB + 1, sparesJvms))
                .getMessage();
        assertTrue(message.contains("the memory cgroup") && message.contains("raise the container's"), message);
    }

    private CgroupRoom room() throws IOException {
        return new CgroupRoom(system.mounts(), heaps, JAVA_HEAP, () -> JAVA_HEAP);
    }

    private void enter(int version, String heapsType, String mountedRoot, String group) throws IOException {
        String hierarchy = version == 1 ? "cgroup cgroup rw,memory" : "cgroup2 cgroup2 rw";
        system.mount(heapsType, "40 36 0:999 " + mountedRoot + " /sys/fs/cgroup rw shared:9 - " + hierarchy);
        system.write("proc/self/cgroup", version == 1 ? "5:cpu:/\n4:memory:" + group + "\n0::/" : "0::" + group);
    }

    /** Takes mebibytes, and -1 for no limit. The group also has a cache of files, which does not count. */
    private void group(int version, String name, long limit, long shared, long anonymous) throws IOException {
        String directory = "sys/fs/cgroup/" + name + "/";
        String total = version == 1 ? "total_" : "";
        String none = version == 1 ? "9223372036854771712" : "max";
        system.write(
                directory + (version == 1 ? "memory.limit_in_bytes" : "memory.max"),
                limit < 0 ? none : Long.toString(limit * MIB));
        system.write(
                directory + (version == 1 ? "memory.usage_in_bytes" : "memory.current"),
                Long.toString((shared + anonymous + 30) * MIB));
        system.write(
                directory + "memory.stat",
                total + "shmem " + shared * MIB + "\n" + total + "active_file " + 10 * MIB + "\n" + total
                        + "inactive_file " + 20 * MIB);
    }

    private void runs(String group, int process, String command) throws IOException {
        system.write("sys/fs/cgroup/" + group + "/cgroup.procs", Integer.toString(process));
        system.write("proc/" + process + "/comm", command);
    }
}
