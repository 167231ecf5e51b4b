package io.pgas.cli.internal;

import io.pgas.cli.internal.program.ClassPath;
import java.util.Set;
import picocli.CommandLine.Command;

/** Prints the library's class path. */
@Command(name = "classpath", description = "Prints the jars that a program compiles against.")
final class ClasspathCommand implements Runnable {
    private static final Set<String> COMMAND_JARS = Set.of("pgas-cli.jar", "picocli.jar");

    @Override
    public void run() {
        System.out.println(new ClassPath(ClassPath.ofThisJvm().beforeSamples().entries().stream()
                .filter(jar -> !COMMAND_JARS.contains(String.valueOf(jar.getFileName())))
                .toList()));
    }
}
