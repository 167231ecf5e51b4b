package io.pgas.cli.internal.program;

import io.pgas.PgasException;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** Where a program starts, by the rules of Java 25: static or not, with or without arguments, anything but private. */
public record MainMethod(Class<?> type, Method method) {
    /**
     * Finds the main method of a built-in program, a class, or a jar that {@code loader} sees. No code of it runs.
     *
     * @throws PgasException if there is none
     */
    public static MainMethod of(String program, ClassLoader loader) {
        String className = className(program);
        try {
            Class<?> type = Class.forName(className, false, loader);
            Method method = find(type);
            if (method == null) {
                throw new PgasException("the class " + className + " has no main method");
            }
            return new MainMethod(type, method);
        } catch (ClassNotFoundException missing) {
            List<String> names = BuiltIn.all().stream().map(BuiltIn::name).toList();
            throw new PgasException(
                    "there is no program or class " + className + ". Name one of " + String.join(", ", names)
                            + ", a main class with -cp PATH, a jar or a .java file.",
                    missing);
        } catch (LinkageError broken) {
            throw new PgasException("cannot load " + className + ": " + broken + ". Check -cp.", broken);
        }
    }

    /** Runs the program on this thread. What it throws is the cause of the {@link InvocationTargetException}. */
    void invoke(String[] arguments) throws ReflectiveOperationException {
        Object instance = null;
        if (!Modifier.isStatic(method.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            instance = constructor.newInstance();
        }
        method.setAccessible(true);
        method.invoke(instance, method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    private static String className(String program) {
        if (program.endsWith(".jar")) {
            return manifestMainClass(program);
        }
        if (program.contains(".") || !program.equals(program.toLowerCase(Locale.ROOT))) {
            // No built-in program has such a name, and finding their list would slow every rank's start.
            return program;
        }
        for (BuiltIn builtIn : BuiltIn.all()) {
            if (builtIn.name().equals(program)) {
                return builtIn.mainClass();
            }
        }
        return program;
    }

    private static String manifestMainClass(String path) {
        try (JarFile jar = new JarFile(path)) {
            Manifest manifest = jar.getManifest();
            String name = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (name == null) {
                throw new PgasException(path + " names no Main-Class. Give the jar with -cp, and then the class.");
            }
            return name.strip();
        } catch (IOException failure) {
            throw new PgasException("cannot read the jar " + path + ": " + failure, failure);
        }
    }

    private static @Nullable Method find(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            methods.addAll(List.of(level.getDeclaredMethods()));
        }
        methods.addAll(List.of(type.getMethods()));
        Method withoutArguments = null;
        for (Method method : methods) {
            if (method.getName().equals("main")
                    && method.getReturnType() == void.class
                    && !Modifier.isPrivate(method.getModifiers())) {
                if (method.getParameterCount() == 1 && method.getParameterTypes()[0] == String[].class) {
                    return method;
                }
                if (method.getParameterCount() == 0 && withoutArguments == null) {
                    withoutArguments = method;
                }
            }
        }
        return withoutArguments;
    }
}
