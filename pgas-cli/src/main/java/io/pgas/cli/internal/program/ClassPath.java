package io.pgas.cli.internal.program;

import io.pgas.PgasException;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Directories and jars, in the order that they are searched. */
public record ClassPath(List<Path> entries) {
    /** Returns the command's own class path, which holds the library. */
    public static ClassPath ofThisJvm() {
        return parse(System.getProperty("java.class.path"));
    }

    /** Parses entries separated by colons. As for the java command, {@code dir/*} stands for the jars in dir. */
    public static ClassPath parse(String text) {
        List<Path> entries = new ArrayList<>();
        for (String entry : text.split(File.pathSeparator, -1)) {
            if (entry.equals("*") || entry.endsWith("/*")) {
                addJars(Path.of(entry.substring(0, entry.length() - 1)).toAbsolutePath(), entries);
            } else if (!entry.isEmpty()) {
                entries.add(Path.of(entry));
            }
        }
        return new ClassPath(entries);
    }

    /** Returns the jars in a directory. */
    public static ClassPath jarsIn(Path directory) {
        List<Path> entries = new ArrayList<>();
        addJars(directory, entries);
        return new ClassPath(entries);
    }

    /** Returns this path followed by {@code rest}. */
    public ClassPath then(ClassPath rest) {
        return new ClassPath(
                Stream.concat(entries.stream(), rest.entries.stream()).toList());
    }

    /**
     * Returns this, a program's path, within the command's own. The archive of classes holds only if the library comes
     * first. The samples and their dependencies stay last, so that a user's own copy of one is what runs.
     */
    public ClassPath withLibrary() {
        ClassPath own = ofThisJvm();
        List<Path> merged = new ArrayList<>(own.entries);
        merged.addAll(own.beforeSamples().entries.size(), entries);
        return new ClassPath(merged);
    }

    /** Returns the entries before the samples, which the script puts last with their dependencies. */
    public ClassPath beforeSamples() {
        return new ClassPath(
                entries.stream().takeWhile(jar -> !jar.endsWith("samples.jar")).toList());
    }

    /** Returns a loader that sees this path and the JDK, as a JVM started on it would. */
    public URLClassLoader newLoader() throws MalformedURLException {
        URL[] urls = new URL[entries.size()];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = entries.get(index).toUri().toURL();
        }
        return new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
    }

    @Override
    public String toString() {
        return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    private static void addJars(Path directory, List<Path> entries) {
        if (!Files.isDirectory(directory)) {
            return;
        }
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(directory, "*.{jar,JAR}")) {
            jars.forEach(entries::add);
        } catch (IOException failure) {
            throw new PgasException("cannot list the jars in " + directory + ": " + failure, failure);
        }
    }
}
