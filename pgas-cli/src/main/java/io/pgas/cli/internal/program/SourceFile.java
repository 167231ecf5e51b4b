package io.pgas.cli.internal.program;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import io.pgas.PgasException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A program in one .java file, which is compiled once for a job and not once in every rank. */
public final class SourceFile extends SimpleJavaFileObject {
    private final Path path;
    private final String text;

    private SourceFile(Path path) throws IOException {
        super(path.toUri(), Kind.SOURCE);
        this.path = path;
        text = Files.readString(path);
    }

    /**
     * Compiles the file into {@code classes} and returns its main class: the one named like the file, or else the first.
     *
     * @throws PgasException with the compiler's errors
     */
    public static String compile(Path path, ClassPath classPath, List<String> moreOptions, Path classes)
            throws IOException {
        if (!Files.isRegularFile(path)) {
            throw new PgasException("there is no file " + path);
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new PgasException("this Java has no compiler for " + path + ". Set JAVA_HOME to a full JDK.");
        }
        List<String> options = new ArrayList<>(List.of(
                "-g",
                "-proc:none",
                "-d",
                classes.toString(),
                "-cp",
                classPath.toString(),
                "-sourcepath",
                String.valueOf(path.toAbsolutePath().getParent())));
        options.addAll(moreOptions);
        SourceFile source = new SourceFile(path);
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        JavacTask task = (JavacTask) compiler.getTask(null, null, diagnostics, options, null, List.of(source));
        CompilationUnitTree unit = task.parse().iterator().next();
        requireNoErrors(path, diagnostics);
        String mainClass = source.mainClass(unit);
        task.generate();
        requireNoErrors(path, diagnostics);
        return mainClass;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    /** As for {@code java File.java}, a public class need not be named like its file. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }

    private String mainClass(CompilationUnitTree unit) {
        List<String> names = unit.getTypeDecls().stream()
                .filter(ClassTree.class::isInstance)
                .map(type -> ((ClassTree) type).getSimpleName().toString())
                .toList();
        if (names.isEmpty()) {
            throw new PgasException(path + " declares no class");
        }
        String name = names.stream()
                .filter(candidate -> path.endsWith(candidate + Kind.SOURCE.extension))
                .findFirst()
                .orElse(names.getFirst());
        return unit.getPackageName() == null ? name : unit.getPackageName() + "." + name;
    }

    private static void requireNoErrors(Path path, DiagnosticCollector<JavaFileObject> diagnostics) {
        List<String> errors = diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .map(Object::toString)
                .toList();
        if (!errors.isEmpty()) {
            throw new PgasException(path + " does not compile:\n" + String.join("\n", errors));
        }
    }
}
