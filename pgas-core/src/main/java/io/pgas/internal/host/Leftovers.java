package io.pgas.internal.host;

import io.pgas.PgasException;
import io.pgas.internal.cluster.Roster;
import io.pgas.internal.linux.CurrentUser;
import io.pgas.internal.linux.SharedFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Removes the files of this user's jobs in which no process lives. Services, and anything in doubt, are spared. */
public final class Leftovers {
    private Leftovers() {}

    /** Removes the dead jobs in a heap directory, and returns their cluster directories. */
    public static List<Path> removeDeadJobs(Path directory) {
        return select(directory, Leftovers::removeIfDeadJob);
    }

    /** Returns the cluster directories of the dead jobs in a heap directory, and removes nothing. */
    public static List<Path> findDeadJobs(Path directory) {
        return select(directory, Leftovers::isDeadJob);
    }

    /** Returns where a cluster of this user's keeps its files under a heap directory. */
    public static Path clusterDirectory(Path directory, String cluster) {
        return directory.resolve(prefix() + cluster);
    }

    static List<Path> select(Path directory, Predicate<Path> test) {
        List<Path> selected = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            String prefix = prefix();
            for (Path entry : entries) {
                if (entry.getFileName().toString().startsWith(prefix) && test.test(entry)) {
                    selected.add(entry);
                }
            }
        } catch (IOException | DirectoryIteratorException failure) {
            log(directory, failure);
        }
        return selected;
    }

    /** Returns how the names of this user's cluster directories start. */
    private static String prefix() {
        return "pgas." + CurrentUser.id() + ".";
    }

    /** Tells whether a path is a directory of this user's, and not a link to one. */
    static boolean isOwnDirectory(Path path) throws IOException {
        // One look, so that a directory which is just being removed is missing rather than somebody else's.
        return Files.readAttributes(path, "unix:uid,isDirectory", LinkOption.NOFOLLOW_LINKS)
                .equals(Map.of("uid", CurrentUser.id(), "isDirectory", true));
    }

    /** Removes a cluster directory whose roster's mutex the caller holds. */
    static void remove(Path cluster) throws IOException {
        // The roster goes last, so that an interrupted removal is taken up again and no newcomer's file is hit.
        Path roster = cluster.resolve(Roster.FILE_NAME);
        removeContents(cluster, roster);
        Files.delete(roster);
        removeIfEmpty(cluster);
    }

    private static boolean isDeadJob(Path cluster) {
        try {
            if (!isOwnDirectory(cluster)) {
                return false;
            }
            try (SharedFile file = SharedFile.open(cluster.resolve(Roster.FILE_NAME))) {
                Roster roster = file.tryLock(Roster.MUTEX) ? Roster.read(file) : null;
                return roster != null && roster.isDeadJob();
            }
        } catch (IOException | PgasException failure) {
            log(cluster, failure);
            return false;
        }
    }

    private static boolean removeIfDeadJob(Path cluster) {
        try {
            if (!isOwnDirectory(cluster)) {
                return false;
            }
            try (SharedFile file = SharedFile.open(cluster.resolve(Roster.FILE_NAME))) {
                if (!file.tryLock(Roster.MUTEX) || file.isUnlinked()) {
                    return false;
                }
                Roster roster = Roster.read(file);
                if (roster == null) {
                    Files.delete(file.path());
                    return removeIfEmpty(cluster);
                }
                if (!roster.isDeadJob()) {
                    return false;
                }
                remove(cluster);
                return true;
            } catch (NoSuchFileException noRoster) {
                return removeIfEmpty(cluster);
            }
        } catch (IOException | DirectoryIteratorException | PgasException failure) {
            log(cluster, failure);
            return false;
        }
    }

    /** Removes a file, or a directory with all that it holds. */
    static void removeTree(Path root) throws IOException {
        if (Files.isDirectory(root, LinkOption.NOFOLLOW_LINKS)) {
            removeContents(root, root);
        }
        Files.deleteIfExists(root);
    }

    private static boolean removeIfEmpty(Path cluster) throws IOException {
        try {
            return Files.deleteIfExists(cluster);
        } catch (DirectoryNotEmptyException inUse) {
            return false;
        }
    }

    private static void removeContents(Path directory, Path spared) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            for (Path entry : entries) {
                if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                    removeContents(entry, spared);
                }
                if (!entry.equals(spared)) {
                    Files.deleteIfExists(entry);
                }
            }
        }
    }

    private static void log(Path path, Exception failure) {
        System.getLogger("io.pgas").log(Level.DEBUG, "leaving " + path + " alone", failure);
    }
}
