package io.pgas.internal.runtime;

import io.pgas.PgasConfig;
import io.pgas.PgasException;
import io.pgas.internal.config.Settings;
import io.pgas.internal.heap.CgroupRoom;
import io.pgas.internal.heap.HeapFile;
import io.pgas.internal.heap.HeapHeader;
import io.pgas.internal.heap.SegmentAllocator;
import io.pgas.internal.heap.ZoneSizes;
import io.pgas.internal.host.ClusterDirectory;
import io.pgas.internal.host.Leftovers;
import io.pgas.internal.linux.Mounts;
import io.pgas.internal.linux.Syscalls;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Finds a rank its directory and its heap, and undoes that if it cannot start. */
public final class Startup {
    public static final Path DEFAULT_DIRECTORY = Path.of("/dev/shm");

    private Startup() {}

    public static RunningRank join(Settings settings) {
        Syscalls.requireSupportedSystem();
        ExitWatch.awaitEarlierCloses();
        Mounts mounts = mounts();
        RunningRank joined = join(settings, mounts);
        if (!settings.isClient() || settings.networked()) {
            return joined;
        }
        // Only now has the service's directory appeared for certain.
        Settings completed;
        try {
            completed = joined.settingsForHolders();
        } catch (RuntimeException failure) {
            joined.halt();
            throw failure;
        }
        if (completed == null) {
            return joined;
        }
        joined.halt();
        return join(completed, mounts);
    }

    /** Does the same, with the types of file systems that {@code mounts} gives. */
    static RunningRank join(Settings settings, Mounts mounts) {
        Path base = base(settings);
        refuseNetwork(mounts, settings.cluster() == null ? base : Leftovers.clusterDirectory(base, settings.cluster()));
        // Not a secret, and seeding a SecureRandom would slow every start.
        ThreadLocalRandom random = ThreadLocalRandom.current();
        UUID uuid = new UUID(random.nextLong() ^ ProcessHandle.current().pid(), random.nextLong() ^ System.nanoTime());
        Member member = settings.isClient() ? ServiceStart.client(settings, uuid) : rank(settings, uuid);
        RunningRank rank = new RunningRank(member);
        try {
            if (settings.service()) {
                ExitHook.add(member, rank);
            }
            member.setCluster(rank);
            member.start();
            return rank;
        } catch (RuntimeException | Error failure) {
            rank.halt();
            throw failure;
        }
    }

    /** Returns the directory that holds the clusters' directories, unless a job has to fall back on another. */
    public static Path base(Settings settings) {
        return Objects.requireNonNullElse(settings.directory(), DEFAULT_DIRECTORY);
    }

    private static Mounts mounts() {
        try {
            return Mounts.ofThisProcess();
        } catch (IOException failure) {
            throw new PgasException("cannot list the file systems (" + describe(failure) + "); mount /proc", failure);
        }
    }

    /** Hosts that mapped one file would each see pages of their own, and take each other for neighbours. */
    private static void refuseNetwork(Mounts mounts, Path directory) {
        String type;
        try {
            type = mounts.typeAt(directory);
        } catch (IOException failure) {
            throw unusable("PGAS_DIR", directory, failure);
        }
        if (Mounts.isNetwork(type)) {
            throw new PgasException("cannot keep heaps in " + directory + ": it is on a network file system (" + type
                    + "), where hosts do not see each other's writes to memory; set PGAS_DIR to a directory of this host,"
                    + " best on a tmpfs, and PGAS_SEEDS to reach other hosts");
        }
    }

    private static Member rank(Settings settings, UUID uuid) {
        MistakenCluster.check(settings, base(settings));
        ClusterDirectory directory = enter(settings, settings.cluster() == null ? "solo-" + uuid : settings.cluster());
        RankResources resources = null;
        try {
            resources = hold(settings, directory, uuid);
            return settings.service() ? ServiceStart.rank(settings, resources) : new JobMember(settings, resources);
        } catch (RuntimeException | Error failure) {
            if (resources == null) {
                directory.close();
            } else {
                resources.close();
            }
            throw failure;
        }
    }

    static ClusterDirectory enter(Settings settings, String cluster) {
        Path chosen = settings.directory();
        Path base = base(settings);
        try {
            if (chosen != null && !Files.isDirectory(chosen)) {
                Files.createDirectories(chosen);
            }
            return enter(settings, base, cluster);
        } catch (IOException failure) {
            if (settings.isClient()) {
                // It has no heap, and must come in even if the heaps have filled their file system.
                return fallBack(settings, cluster, failure);
            }
            if (chosen != null) {
                throw unusable("PGAS_DIR", base, failure);
            }
            if (settings.service()) {
                throw unusable("a service must find them there again", base, failure);
            }
            if (settings.transport() != PgasConfig.Transport.AUTO) {
                throw unusable(
                        "which PGAS_TRANSPORT=" + settings.transport().name().toLowerCase(Locale.ROOT) + " needs",
                        base,
                        failure);
            }
            return fallBack(settings, cluster, failure);
        }
    }

    private static ClusterDirectory fallBack(Settings settings, String cluster, IOException cause) {
        Path base = Path.of(System.getProperty("java.io.tmpdir"));
        refuseNetwork(mounts(), base);
        try {
            ClusterDirectory directory = enter(settings, base, cluster);
            System.getLogger("io.pgas")
                    .log(
                            settings.isClient() ? Level.DEBUG : Level.WARNING,
                            "cannot keep heaps in " + DEFAULT_DIRECTORY + " (" + describe(cause) + "), so they are in "
                                    + base + ", which may be slower; set PGAS_DIR to choose a directory");
            return directory;
        } catch (IOException failure) {
            throw unusable("tried after " + describe(cause), base, failure);
        }
    }

    private static ClusterDirectory enter(Settings settings, Path base, String cluster) throws IOException {
        return settings.isClient()
                ? ClusterDirectory.enter(base, cluster, 0, 1, false, settings.timeout())
                : ClusterDirectory.enter(
                        base, cluster, settings.rank(), settings.size(), settings.service(), settings.timeout());
    }

    private static RankResources hold(Settings settings, ClusterDirectory directory, UUID uuid) {
        try {
            if (settings.service()) {
                return ServiceStart.hold(settings, directory, uuid);
            }
            HeapFile file = createHeap(settings, directory.heapFile(settings.rank()), uuid);
            return new RankResources(directory, file, new SegmentAllocator(file.heap()));
        } catch (IOException failure) {
            throw unusable("under PGAS_DIR", directory.path(), failure);
        }
    }

    static HeapFile createHeap(Settings settings, Path path, UUID uuid) throws IOException {
        HeapHeader header =
                new HeapHeader(uuid, settings.rank(), settings.size(), settings.service(), zoneBytes(settings));
        HeapFile file = HeapFile.create(path, header, limit(settings, path, header));
        file.memory().setLimitIsChosen(settings.heapLimit() != 0);
        return file;
    }

    /** Returns the size of the zones that the settings call for. */
    static long zoneBytes(Settings settings) {
        return ZoneSizes.forLimit(wantedLimit(settings), settings.size(), settings.service());
    }

    static long limit(Settings settings, Path path, HeapHeader header) throws IOException {
        long wanted = wantedLimit(settings);
        long limit = settings.heapLimit() == 0 ? CgroupRoom.ofThisProcess(path).limit(wanted) : wanted;
        long most = ZoneSizes.mostStored(header.zoneBytes());
        if (limit > most) {
            System.getLogger("io.pgas")
                    .log(
                            Level.WARNING,
                            "the limit of " + path + " can rise only to " + most + " bytes, not " + limit
                                    + ", while other processes have it mapped; stop every rank and client on this host,"
                                    + " and start this rank first");
        }
        return Math.min(limit, most);
    }

    private static long wantedLimit(Settings settings) {
        return settings.heapLimit() == 0 ? ZoneSizes.defaultLimit(settings.size()) : settings.heapLimit();
    }

    private static PgasException unusable(String role, Path path, IOException cause) {
        return new PgasException(
                "cannot keep heaps in " + path + " (" + role + "): " + describe(cause)
                        + "; set PGAS_DIR to a writable directory with room, best on a tmpfs",
                cause);
    }

    /** The JDK's commonest file exceptions give the path and no cause. */
    private static String describe(IOException failure) {
        String message = String.valueOf(failure.getMessage());
        return switch (failure) {
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            case NoSuchFileException missing -> missing.getFile() + ": no such file or directory";
            case FileAlreadyExistsException taken -> taken.getFile() + ": not a directory";
            default -> message;
        };
    }
}
