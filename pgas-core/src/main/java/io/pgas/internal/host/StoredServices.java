package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The directories of this user's services, which only an operator removes. */
public final class StoredServices {
    private StoredServices() {}

    /** Returns the names of the services that have files in a heap directory, in order. */
    public static List<String> names(Path directory) {
        int prefix = String.valueOf(Leftovers.clusterDirectory(directory, "").getFileName())
                .length();
        return Leftovers.select(directory, StoredServices::isService).stream()
                .map(cluster -> String.valueOf(cluster.getFileName()).substring(prefix))
                .sorted()
                .toList();
    }

    /** Returns the directories in which a service of this name may be stored under other user ids. */
    public static List<Path> ofOtherUsers(Path directory, String name) {
        Path own = Leftovers.clusterDirectory(directory, name);
        Pattern form = Pattern.compile("pgas\\.-?\\d+\\." + Pattern.quote(name));
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry ->
                            form.matcher(String.valueOf(entry.getFileName())).matches())
                    .filter(entry -> !entry.equals(own) && mayBeService(entry))
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException unlisted) {
            return List.of();
        }
    }

    /**
     * Removes a service's files on this host, with all its data there, and returns where they were.
     *
     * @throws PgasException with nothing removed, if there is no such service or a process still uses it
     */
    public static Path remove(Path directory, String name) {
        List<String> names = names(directory);
        if (!names.contains(name)) {
            throw new PgasException(directory + " holds no service '" + name + "' of this user's; it has " + names);
        }
        Path cluster = Leftovers.clusterDirectory(directory, name);
        try (SharedFile file = SharedFile.open(cluster.resolve(Roster.FILE_NAME))) {
            Roster roster = file.tryLock(Roster.MUTEX) && !file.isUnlinked() ? Roster.read(file) : null;
            for (int rank = 0; roster != null && rank < roster.entries(); rank++) {
                if (roster.isAlive(rank)) {
                    throw inUse(name, "rank " + rank + " is running");
                }
                if (isMapped(ClusterDirectory.heapFile(cluster, rank))) {
                    throw inUse(name, "a process has the heap of rank " + rank + " mapped");
                }
            }
            if (roster == null) {
                throw inUse(name, "a rank is starting or closing");
            }
            Leftovers.remove(cluster);
            return cluster;
        } catch (IOException failure) {
            throw new PgasException("cannot remove " + cluster + ": " + failure.getMessage(), failure);
        }
    }

    private static boolean isService(Path cluster) {
        try {
            if (!Leftovers.isOwnDirectory(cluster)) {
                return false;
            }
            try (SharedFile file = SharedFile.open(cluster.resolve(Roster.FILE_NAME))) {
                Roster roster = Roster.read(file);
                return roster != null && roster.isService();
            }
        } catch (IOException | PgasException unreadable) {
            return false;
        }
    }

    /** Only root can look inside another user's directory, and so rule a job out. */
    private static boolean mayBeService(Path cluster) {
        if (!Files.isDirectory(cluster, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try (SharedFile file = SharedFile.open(cluster.resolve(Roster.FILE_NAME))) {
            Roster roster = Roster.read(file);
            return roster == null || roster.isService();
        } catch (IOException | PgasException unreadable) {
            return true;
        }
    }

    private static boolean isMapped(Path heap) throws IOException {
        try (SharedFile file = SharedFile.open(heap)) {
            return file.isLockedByAnother(0, 0);
        } catch (NoSuchFileException elsewhere) {
            return false;
        }
    }

    private static PgasException inUse(String name, String how) {
        return new PgasException("the service '" + name + "' is in use: " + how + "; stop its ranks and clients first");
    }
}
