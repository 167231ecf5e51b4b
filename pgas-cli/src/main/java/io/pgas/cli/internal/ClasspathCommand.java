package io.pgas.cli.internal;

import io.pgas.cli.internal.program.ClassPath;
import io.pgas.cli.internal.syntax.Arguments;
import io.pgas.cli.internal.syntax.Command;
import io.pgas.cli.internal.syntax.Syntax;
import java.util.Set;

/** Prints the library's class path. */
final class ClasspathCommand implements Command {
    private static final Set<String> COMMAND_JARS = Set.of("pgas-cli.jar", "commons-cli.jar");

    @Override
    public Syntax syntax() {
        return new Syntax("pgas classpath", "Prints the jars that a program compiles against.");
    }

    @Override
    public int run(Arguments arguments) {
        System.out.println(new ClassPath(ClassPath.ofThisJvm().beforeSamples().entries().stream()
                .filter(jar -> !COMMAND_JARS.contains(String.valueOf(jar.getFileName())))
                .toList()));
        return 0;
    }
}
